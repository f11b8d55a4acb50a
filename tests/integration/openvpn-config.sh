# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# Make a key in the current folder, and print what both ends of a tunnel share.
openvpn_config()
{
	local fingerprint

	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 \
		-nodes -subj /CN=test -keyout key.pem -out cert.pem
	fingerprint=$(openssl x509 -in cert.pem -noout -fingerprint -sha256)
	cat <<-END
		dev tun0
		disable-dco
		cert cert.pem
		key key.pem
		peer-fingerprint ${fingerprint#*=}
		data-ciphers AES-256-GCM
	END
}
