# curl comes with Windows, macOS and most Linux systems.
name: Check a service
description: Asks one of the office's web services whether it is up, and gives its status and response time.
type: command
command:
  - curl
  - --silent
  - --show-error
  - --fail
  - --head
  - --max-time
  - $(patience)
  - --write-out
  - 'status %{http_code} after %{time_total} s\n'
  - $(service.url)
timeout: 90
fields:
  - name: service
    type: enum
    label: Service
    expression: $(SERVICES)
    runLocal: true
    required: true
  - name: patience
    type: number
    label: Seconds to wait
    default: 10
    required: true
    minValue: 1
    maxValue: 60
