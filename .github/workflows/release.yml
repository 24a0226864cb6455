name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Build the static binary
        run: |
          mkdir dist
          cp "$(.ci/build-static)" bootdiff
          test "$(./bootdiff --version)" = "bootdiff ${GITHUB_REF_NAME#v}"
          tar -czf "dist/bootdiff-$GITHUB_REF_NAME-$(uname -m)-linux.tar.gz" bootdiff LICENSE
      - name: Try it, and the action
        uses: ./.github/actions/check
        with:
          program: ./bootdiff
          baseline: baselines/kubeadm.yaml
          logs: tests/fixtures/lab/healthy-6.log
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
