# Checks this repository's claims on every push.
#
# learnability is installed from its git repository. Set the repository variable LEARNABILITY_SOURCE
# (Settings > Secrets and variables > Actions > Variables) to what you gave pip: git+URL@COMMIT.
name: learnability
on: [push, pull_request]
permissions:
  contents: read
jobs:
  claims:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        env:
          SOURCE: ${{ vars.LEARNABILITY_SOURCE }}
        run: pip install "${SOURCE:?Set the repository variable LEARNABILITY_SOURCE}"
      - name: Check the claims
        run: learnability check . --thorough --markdown "$RUNNER_TEMP/claims.md"
      - name: Show the summary
        if: always()
        run: if [ -f "$RUNNER_TEMP/claims.md" ]; then cat "$RUNNER_TEMP/claims.md" >> "$GITHUB_STEP_SUMMARY"; fi
