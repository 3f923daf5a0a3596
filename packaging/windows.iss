; The Windows installer, for Inno Setup 6.3 or newer. installers.py defines Version, App and Icon.

[Setup]
AppId=DesktopLM
AppName=Desktop LM
AppVersion={#Version}
DefaultDirName={autopf}\Desktop LM
DisableProgramGroupPage=yes
; A teacher's laptop may give no administrator's rights.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\Desktop LM.exe
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
; An earlier version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#App}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Desktop LM"; Filename: "{app}\Desktop LM.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.dlp"; ValueType: string; ValueData: "DesktopLM.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.dlx"; ValueType: string; ValueData: "DesktopLM.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.dlm"; ValueType: string; ValueData: "DesktopLM.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\DesktopLM.File"; ValueType: string; ValueData: "Desktop LM file"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\DesktopLM.File\DefaultIcon"; ValueType: string; ValueData: "{app}\Desktop LM.exe,0"
Root: HKA; Subkey: "Software\Classes\DesktopLM.File\shell\open\command"; ValueType: string; ValueData: """{app}\Desktop LM.exe"" ""%1"""

[Run]
Filename: "{app}\Desktop LM.exe"; Description: "Open Desktop LM"; Flags: nowait postinstall skipifsilent
