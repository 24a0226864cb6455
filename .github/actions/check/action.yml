name: bootdiff check
description: Compares Kubernetes bring-ups with a golden one or with each other, with annotations and a job summary.
inputs:
  logs:
    description: Logs, folders or archives, one on each line. For diff, the old side and then the new.
    default: ""
  collect:
    description: A folder to collect kubectl's current cluster into. It is then read after any logs.
    default: ""
  command:
    description: What to do with them (check, diff, fleet or trend).
    default: check
  baseline:
    description: >-
      The baseline, for check and trend. check takes several, or folders, one on each line.
      Without it, stock Kubernetes.
    default: ""
  fail-on:
    description: The least severity that fails the step (error, warning or never). Without it, the default.
    default: ""
  evidence:
    description: The sources to read, as in log,audit,objects. Without it, all that are there.
    default: ""
  exclude:
    description: Patterns of files to leave out, one on each line.
    default: ""
  reports:
    description: More reports to write, one FORMAT=FILE on each line.
    default: ""
  arguments:
    description: More flags, separated by spaces, as in --follow --cluster --timeout 15m.
    default: ""
  program:
    description: The bootdiff binary, if it is not on the path.
    default: bootdiff
outputs:
  status:
    description: The exit status (0 passed, 1 deviations, 2 could not do the job).
    value: ${{ steps.bootdiff.outputs.status }}
runs:
  using: composite
  steps:
    - id: bootdiff
      shell: bash
      env:
        LOGS: ${{ inputs.logs }}
        COLLECT: ${{ inputs.collect }}
        COMMAND: ${{ inputs.command }}
        BASELINES: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        EVIDENCE: ${{ inputs.evidence }}
        EXCLUDE: ${{ inputs.exclude }}
        REPORTS: ${{ inputs.reports }}
        ARGUMENTS: ${{ inputs.arguments }}
        PROGRAM: ${{ inputs.program }}
      run: bash "$GITHUB_ACTION_PATH/check"
