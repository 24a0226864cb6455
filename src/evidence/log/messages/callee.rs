//! Finds in an error what the apiserver was calling, such as a KMS plugin or a kubelet.

use super::message::{after, before, has, word};
use crate::model::Callee;

/// These phrases may be anywhere in an error, since other layers wrap it.
const CALLEE_PHRASES: [(&str, Callee); 9] = [
    ("conversion webhook for ", Callee::ConversionWebhook),
    (" DEK", Callee::KmsPlugin),
    ("KMS Provider", Callee::KmsPlugin),
    ("KMS plugin", Callee::KmsPlugin),
    ("remote KMS", Callee::KmsPlugin),
    ("unexpected nil transformer", Callee::KmsPlugin),
    ("error dialing backend", Callee::Kubelet),
    ("/containerLogs/", Callee::Kubelet),
    ("no preferred addresses found", Callee::Kubelet),
];

pub(super) fn named_in(error: &[u8]) -> Option<Callee> {
    CALLEE_PHRASES.iter().find(|(words, _)| has(error, words)).map(|(_, callee)| *callee)
}

/// Appends what was called: a service as `namespace/name`, a host and port, or a socket.
pub(super) fn address(error: &[u8], out: &mut Vec<u8>) {
    let Some(url) = after(error, "://") else {
        let dialled = after(error, "dial unix ").or_else(|| after(error, "dial tcp "));
        let (address, _) = word(dialled.unwrap_or_default());
        return out.extend_from_slice(address.strip_suffix(b":").unwrap_or(address));
    };
    let host = before(before(before(word(url).0, "/"), "?"), "\\");
    let host = after(host, "@").unwrap_or(host);
    let mut labels = before(host, ":").split(|&byte| byte == b'.');
    match (labels.next(), labels.next(), labels.next()) {
        (Some(name), Some(namespace), Some(b"svc")) => {
            [namespace, b"/", name].iter().for_each(|part| out.extend_from_slice(part));
        }
        _ => out.extend_from_slice(host),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_a_service_a_host_or_a_socket() {
        for (error, expected) in [
            (r#"Post "https://guard.policy.svc:443/check": EOF"#, "policy/guard"),
            (r#"Post "http://me:pw@127.0.0.1:6440?timeout=30s": EOF"#, "127.0.0.1:6440"),
            ("error dialing backend: dial tcp 10.0.0.7:10250: i/o timeout", "10.0.0.7:10250"),
            ("dial unix /run/kms.sock: connect: connection refused", "/run/kms.sock"),
            ("invalid bearer token", ""),
        ] {
            let mut out = Vec::new();
            address(error.as_bytes(), &mut out);
            assert_eq!(String::from_utf8_lossy(&out), expected);
        }
    }
}
