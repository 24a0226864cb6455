name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash  # with pipefail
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
      - name: Build the image, and try it
        run: |
          mkdir image
          cp bootdiff LICENSE image
          docker build --file .github/release/Dockerfile --tag "bootdiff:$GITHUB_REF_NAME" image
          docker run --rm "bootdiff:$GITHUB_REF_NAME" kubectl version --client
          docker run --rm -i "bootdiff:$GITHUB_REF_NAME" bootdiff check - < tests/fixtures/lab/healthy-6.log
          docker save "bootdiff:$GITHUB_REF_NAME" | gzip > "dist/bootdiff-$GITHUB_REF_NAME-$(uname -m)-image.tar.gz"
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
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: dist
      - name: Write the krew manifest and the checksums
        working-directory: dist
        run: |
          ../.github/release/krew-manifest . > bootdiff.yaml
          sha256sum -- *.tar.gz bootdiff.yaml > SHA256SUMS
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- dist/*
  # No context names the host of GitHub's container registry, so a variable of the repository does.
  push-image:
    needs: publish
    if: vars.IMAGE_REGISTRY != ''
    runs-on: ubuntu-24.04
    permissions:
      packages: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Push one image for both architectures
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          TOKEN: ${{ github.token }}
        run: |
          image="$REGISTRY/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
          docker login --username "$GITHUB_ACTOR" --password-stdin "$REGISTRY" <<< "$TOKEN"
          for architecture in x86_64 aarch64; do
            docker load --input "bootdiff-$GITHUB_REF_NAME-$architecture-image.tar.gz"
            docker tag "bootdiff:$GITHUB_REF_NAME" "$image-$architecture"
            docker push "$image-$architecture"
          done
          docker buildx imagetools create --tag "$image" "$image-x86_64" "$image-aarch64"
