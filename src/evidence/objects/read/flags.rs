//! The control plane's flags, without the values that are secret or that differ from cluster to cluster.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::body::Container;
use super::snapshot::APISERVER;

/// Each flag, with its value where that is compared.
type Flags = BTreeMap<String, Option<String>>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ProgramFlags {
    /// One of [`OTHER_PROGRAMS`], or `None` for the apiserver.
    pub program: Option<&'static str>,
    pub flags: Flags,
}

impl ProgramFlags {
    /// `None` for a container that is no part of the control plane, or shows no flags.
    pub(super) fn new(Container { name, command, args, .. }: &Container) -> Option<Self> {
        let program = OTHER_PROGRAMS.into_iter().find(|program| program == name);
        if program.is_none() && name != APISERVER {
            return None;
        }
        let flags = from_command(command.iter().chain(args).map(String::as_str));
        (!flags.is_empty()).then_some(Self { program, flags })
    }
}

/// The static pods whose flags are compared, beside the apiserver's.
const OTHER_PROGRAMS: [&str; 3] = ["etcd", "kube-controller-manager", "kube-scheduler"];

/// A flag with one of these words in its name holds an address, a path, an identity or a credential.
const CLUSTER_SPECIFIC_WORDS: [&str; 30] = [
    "address",
    "audiences",
    "ca",
    "cafile",
    "certfile",
    "config",
    "dir",
    "endpoint",
    "file",
    "host",
    "hostname",
    "id",
    "ip",
    "issuer",
    "key",
    "keyfile",
    "kubeconfig",
    "names",
    "overrides",
    "password",
    "path",
    "secret",
    "server",
    "servers",
    "sni",
    "socket",
    "token",
    "uri",
    "url",
    "user",
];
/// Flags that have such a word in their name, and still have one value in clusters that are set up alike.
const ALWAYS_COMPARED: [&str; 3] =
    ["--runtime-config", "--service-cluster-ip-range", "--kubelet-preferred-address-types"];
/// Flags that name the cluster or its members, or tell in which order the members joined.
const ABOUT_MEMBERS: [&str; 5] =
    ["--cluster-name", "--initial-cluster", "--initial-cluster-state", "--master", "--name"];
/// Flags whose value is a list with no order.
const SETS: [&str; 6] = [
    "--controllers",
    "--disable-admission-plugins",
    "--enable-admission-plugins",
    "--feature-gates",
    "--runtime-config",
    "--tls-cipher-suites",
];

/// Reads `--name=value`, `--name value` and `--name` from a command line.
fn from_command<'a>(words: impl Iterator<Item = &'a str>) -> Flags {
    let mut words = words.peekable();
    let mut values = BTreeMap::<String, Vec<&str>>::new();
    while let Some(word) = words.next() {
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        // Kubernetes accepts `_` for `-` in a flag's name.
        let name = name.replace('_', "-");
        if is_name(&name) {
            let value = value.or_else(|| words.next_if(|next| !next.starts_with('-')));
            let (value, given) = (value.unwrap_or("true"), values.entry(name).or_default());
            // A list that is given twice is joined. Of two other values, the later one holds.
            if is_scalar(value) {
                given.clear();
            }
            given.push(value);
        }
    }
    values.into_iter().map(|(name, values)| (name.clone(), compared(&name, &values.join(",")))).collect()
}

pub(crate) fn is_name(word: &str) -> bool {
    word.strip_prefix("--").is_some_and(|name| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    })
}

fn is_scalar(value: &str) -> bool {
    matches!(value, "true" | "false")
        || value.parse::<f64>().is_ok()
        || value.parse::<jiff::SignedDuration>().is_ok()
}

/// A flag's value in the form that is compared, or `None` if only the flag's presence is.
pub(crate) fn compared(name: &str, value: &str) -> Option<String> {
    if SETS.contains(&name) {
        // Of `A=true,A=false` the later one holds.
        let members = value.rsplit(',').map(str::trim).unique_by(|&member| member.split('=').next());
        return Some(members.sorted().join(","));
    }
    let is_setting = matches!(value, "true" | "false") || value.parse::<jiff::SignedDuration>().is_ok();
    let has_specific_word = name.split('-').any(|word| CLUSTER_SPECIFIC_WORDS.contains(&word));
    let is_cluster_specific =
        (has_specific_word && !ALWAYS_COMPARED.contains(&name)) || ABOUT_MEMBERS.contains(&name);
    let points_elsewhere =
        value.starts_with('/') || ["://", "@", "$"].iter().any(|mark| value.contains(mark));
    (is_setting || !(is_cluster_specific || points_elsewhere)).then(|| value.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_kept_and_addresses_and_credentials_are_not() {
        let command = "kube-apiserver --event-ttl=1h --event_ttl 2h --profiling --advertise-address=192.0.2.1 --oidc-client-secret=x \
                       --enable-bootstrap-token-auth=true --feature-gates=B=true,A=true --feature-gates=A=false --x=https://u:p@h";
        let flags = from_command(command.split_whitespace());
        let shown = flags.iter().map(|(name, value)| format!("{name}={}", value.as_deref().unwrap_or("?")));
        assert_eq!(
            shown.collect_vec(),
            [
                "--advertise-address=?",
                "--enable-bootstrap-token-auth=true",
                "--event-ttl=2h",
                "--feature-gates=A=false,B=true",
                "--oidc-client-secret=?",
                "--profiling=true",
                "--x=?"
            ]
        );
    }
}
