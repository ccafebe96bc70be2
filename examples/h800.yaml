# An H100 with a slower NVLink, for the published overlap runs in docs/communication.md.
schema_version: 1
name: H800
extends: H100
link: {bandwidth: 200 GB/s}
unconfirmed:
  link.bandwidth: commonly quoted as 400 GB/s in both directions
