# Checks this repository's claims on every push and pull request.
name: learnability
on: [push, pull_request]
permissions:
  contents: read
env:
  # Where pip installs learnability from: git+https://HOST/PATH@COMMIT. It is written here, and not in a
  # repository variable or secret, because a pull request from a fork gets neither.
  LEARNABILITY_SOURCE: ""
jobs:
  claims:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false # claims can run Python
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install
        run: pip install "${LEARNABILITY_SOURCE:?Set it in .github/workflows/learnability.yml}"
      - name: Check the claims
        run: learnability check . --thorough --markdown "$RUNNER_TEMP/claims.md"
      - name: Show the summary
        if: always()
        run: if [ -f "$RUNNER_TEMP/claims.md" ]; then cat "$RUNNER_TEMP/claims.md" >> "$GITHUB_STEP_SUMMARY"; fi
