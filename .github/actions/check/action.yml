name: bootdiff check
description: Compares a Kubernetes bring-up with a golden one, with annotations and a job summary.
inputs:
  logs:
    description: Logs, folders or archives, one on each line.
    required: true
  baseline:
    description: The baseline. Without it, stock Kubernetes.
    default: ""
  fail-on:
    description: The least severity that fails the step (error, warning or never).
    default: error
  arguments:
    description: More flags, separated by spaces.
    default: ""
  program:
    description: The bootdiff binary, if it is not on the path.
    default: bootdiff
runs:
  using: composite
  steps:
    - shell: bash
      env:
        LOGS: ${{ inputs.logs }}
        BOOTDIFF_BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGUMENTS: ${{ inputs.arguments }}
        PROGRAM: ${{ inputs.program }}
      run: bash "$GITHUB_ACTION_PATH/check"
