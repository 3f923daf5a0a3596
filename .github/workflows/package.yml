name: Package

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      gpt2:
        description: Include GPT-2
        type: boolean

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # The Linux app needs a C library as new as its builder's, so that is the oldest on offer.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Build
        run: python packaging/build.py ${{ inputs.gpt2 && '--gpt2' || '' }}

      - name: Install the .deb, and self-test it under X11
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb ./dist/*.deb
          xvfb-run -s "-screen 0 1440x900x24" desktop-lm --self-test

      - name: Run the installer, and self-test both programs
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $app = "$env:RUNNER_TEMP\app"
          Start-Process -Wait (Get-Item dist\*-setup.exe).FullName "/VERYSILENT /CURRENTUSER /DIR=$app"
          & "$app\desktop-lm.exe" --self-test
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          exit (Start-Process -Wait -PassThru "$app\Desktop LM.exe" "--self-test").ExitCode

      - name: Mount the .dmg, and self-test the app in it
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -readonly -mountpoint "$RUNNER_TEMP/disk"
          "$RUNNER_TEMP/disk/Desktop LM.app/Contents/MacOS/desktop-lm" --self-test

      - name: Keep each download under 450 MB
        if: ${{ !inputs.gpt2 }}
        shell: bash
        run: test -z "$(find dist -maxdepth 1 -type f -size +450000000c)"

      - uses: actions/upload-artifact@v5
        with:
          name: desktop-lm-${{ runner.os }}
          path: |
            dist/*.deb
            dist/*.tar.gz
            dist/*.exe
            dist/*.zip
            dist/*.dmg
          compression-level: 0
          if-no-files-found: error
