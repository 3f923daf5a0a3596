"""The .deb in a minimal Debian with no Python and no network: python bare_debian.py DEB ROOT

Run it as root, with debootstrap and strace. ROOT is made if missing, and is kept. The app runs
as an ordinary user, from a read-only folder. With DISPLAY set, it uses that X11 display.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

OFFLINE = """
set -e
for tool in python python3; do if command -v $tool; then exit 1; fi; done
echo "user $(id -un); interfaces: $(tail -n +3 /proc/net/dev | cut -d: -f1 | xargs)"
grep ' /opt/desktop-lm ' /proc/mounts | cut -d' ' -f2,4 | cut -d, -f1
desktop-lm --self-test
for entry in /opt/desktop-lm/_internal/desktop_lm/bundled/resources/catalogue/*; do
    desktop-lm add "${entry##*/}" | tail -n 1 | cut -f 1-3
done
desktop-lm train ngram austen --name Offline | tail -n 1 | cut -f 1-4
desktop-lm experiment Offline syntaxgym 2>/dev/null | tail -n 1
echo "With no standard output or error, as in a windowed app:"
desktop-lm train skipgram alice --name Silent --epochs 1 >&- 2>&-
desktop-lm vectors Silent queen --top 1
"""
DOWNLOADS = """
for source in simlex999 openai-community/gpt2; do
    desktop-lm add $source; test $? = 2 || exit 1
done
"""


def install(deb, root):
    def inside(*command):
        environment = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["chroot", root, *command], check=True, env=environment, stdout=sys.stderr)

    if not root.exists():
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True)
    shutil.copyfile(deb, root / "tmp/app.deb")
    inside("apt-get", "update", "-qq")
    inside("apt-get", "install", "-qq", "--reinstall", "--no-install-recommends", "/tmp/app.deb")
    inside("sh", "-c", "rm /tmp/app.deb; id teacher || useradd teacher")
    inside("sh", "-c", "rm -rf /home/teacher; install -d -o teacher /home/teacher")


def cut_off(root, script, trace=()):
    """In namespaces of its own: the mounts end with it, and its only interface is down."""
    variables = ["HOME=/home/teacher", "PATH=/usr/bin", "LANG=C.UTF-8"]
    steps = [
        "mount -t proc proc proc",
        "mount -t tmpfs -o mode=1777 tmpfs dev/shm",
        "mount --bind -o ro opt/desktop-lm opt/desktop-lm",
    ]
    if display := os.environ.get("DISPLAY"):
        socket = f"tmp/.X11-unix/X{int(display.removeprefix(':'))}"
        steps += [f"mkdir -p tmp/.X11-unix && touch {socket} && mount --bind /{socket} {socket}"]
        variables.append(f"DISPLAY={display}")
    user = ["chroot", "--userspec=teacher", ".", "env", "-i", *variables, "sh", "-c", script]
    steps.append(shlex.join([*trace, *user]))
    command = ["unshare", "--net", "--mount", "sh", "-c", " && ".join(steps)]
    subprocess.run(command, cwd=root, check=True)


def main(deb, root):
    install(deb, root)
    log = root / "tmp/trace"
    calls = "trace=socket,bind,connect,sendto,sendmsg,sendmmsg"
    cut_off(root, OFFLINE, ["strace", "-f", "--seccomp-bpf", "-e", calls, "-o", str(log)])
    text = log.read_text()
    print("Sockets:", dict(Counter(re.findall(r"socket\((\w+)", text))))
    addressed = Counter(re.findall(r"(\w+)\(\d+, .*?sa_family=(\w+), ([^}]*)", text))
    for (call, family, address), count in addressed.most_common():
        print(f"{count:4} {call} {family} {address}")
    attempts = sum(
        n for (call, family, _), n in addressed.items() if call != "bind" and "INET" in family
    )
    print("Attempts to connect or send to a network address:", attempts, flush=True)
    cut_off(root, DOWNLOADS)
    return attempts


if __name__ == "__main__":
    sys.exit(bool(main(*(Path(each).resolve() for each in sys.argv[1:]))))
