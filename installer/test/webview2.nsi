; Stands in for Microsoft's bootstrapper: it only says that the runtime is there.
Target amd64-unicode
OutFile "${OUT}"
RequestExecutionLevel user
SilentInstall silent

Section
  WriteRegStr HKCU "Software\Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}" pv 1.0.0.0
SectionEnd
