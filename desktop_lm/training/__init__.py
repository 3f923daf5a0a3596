"""Making models. Modules that import torch run only in the worker process."""
