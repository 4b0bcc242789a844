# The Debian package. packaging/release builds what it lists.
name: chaff
version: ${VERSION}
arch: ${ARCH}
section: mail
priority: optional
maintainer: The chaff maintainers <maintainers@users.noreply.chaff.example>
license: MIT
description: |
  naive Bayes spam filter and text classifier
  chaff learns from labelled mail or text and classifies new documents. It
  includes filters for delivery and IMAP, and a server for spamc, Exim, Postfix and HTTP.
depends: [passwd]
contents:
  - { src: "dist/work/chaff-${VERSION}-linux-${ARCH}/chaff", dst: /usr/bin/chaff, expand: true }
  - { src: "dist/work/chaff-${VERSION}-linux-${ARCH}/chaffd", dst: /usr/bin/chaffd, expand: true }
  - { src: "dist/work/chaff-${VERSION}-linux-${ARCH}/examples", dst: /usr/share/doc/chaff/examples, type: tree, expand: true }
  - { src: packaging/chaffd.service, dst: /lib/systemd/system/chaffd.service }
  - { src: packaging/chaff-watch.service, dst: /usr/lib/systemd/user/chaff-watch.service }
  - { src: dist/work/man-gz/*, dst: /usr/share/man/man1/ }
  - { src: dist/work/completion/chaff.bash, dst: /usr/share/bash-completion/completions/chaff }
  - { src: dist/work/completion/_chaff, dst: /usr/share/zsh/vendor-completions/_chaff }
  - { src: dist/work/completion/chaff.fish, dst: /usr/share/fish/vendor_completions.d/chaff.fish }
  - { src: README.md, dst: /usr/share/doc/chaff/README.md }
  - { src: CHANGELOG.md, dst: /usr/share/doc/chaff/CHANGELOG.md }
  - { src: LICENSE, dst: /usr/share/doc/chaff/copyright }
  - { src: docs, dst: /usr/share/doc/chaff/docs, type: tree }
scripts:
  postinstall: packaging/postinstall
  preremove: packaging/preremove
