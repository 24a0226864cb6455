//! Diagnoses an error by its phrases. Names are removed first, so that a service called `timeout` is not taken
//! for a timeout.

use std::cell::RefCell;

use itertools::Itertools;

use crate::input::MessageCache;
use crate::model::Cause;
use crate::model::Diagnosis::{self, *};

/// The first row that has one of its phrases in the error decides.
type Phrases<T> = &'static [(T, &'static [&'static str])];

const DECRYPTION: &[&str] = &[
    "no matching prefix",
    "invalid padding",
    "message authentication failed",
    "no matching key",
    "encrypted data",
];

const CLASSES: Phrases<Cause> = &[
    (Cause::Certificate, &["certificate", "TLS handshake", "handshake failure", "HTTP response to HTTPS"]),
    (
        Cause::Address,
        &["too many colons", "missing port", "no such host", "unknown port", "server misbehaving"],
    ),
    (Cause::Decryption, DECRYPTION),
    (Cause::Timeout, &["deadline exceeded", "timeout", "Timeout", "timed out"]),
    (
        Cause::NotReady,
        &[
            "connection refused",
            "not found",
            "no endpoints",
            "no route to host",
            "network is unreachable",
            "operation not permitted",
            "connection reset",
            "EOF",
            "unavailable",
            "could not get list of group versions",
            "unable to handle the request",
            "404",
            "503",
        ],
    ),
];

const ERRORS: Phrases<Diagnosis> = &[
    (EtcdFull, &["database space exceeded"]),
    (DiskFull, &["no space left on device", "database or disk is full"]),
    (NoLeader, &["etcdserver: no leader", "etcdserver: leader changed", "due to previous leader failure"]),
    (TooLarge, &["request is too large", "message larger than max"]),
    (Throttled, &["too many requests", "Too many requests"]),
    (NotYetValid, &[" is before "]),
    (TokenFromTheFuture, &["not valid yet", "issued in the future", "before the nbf"]),
    (DroppedVersion, &["convert CR from an invalid group/version", "is registered for version"]),
    (Undecryptable, DECRYPTION),
    (Expired, &["certificate has expired", "expired certificate"]),
    (Untrusted, &["signed by unknown authority"]),
    (
        WrongName,
        &["certificate is valid for", "contain any IP SANs", "not valid for any names", "legacy Common Name"],
    ),
    (Distrusted, &["tls: bad certificate", "tls: certificate required", "tls: unknown certificate"]),
    (NotTls, &["does not look like a TLS handshake", "HTTP response to HTTPS"]),
    (HungUp, &["error reading server preface"]),
    (KeyMismatch, &["private key does not match public key"]),
    (TooManyFiles, &["too many open files"]),
    (MissingFile, &["no such file or directory"]),
    (UnreadableFile, &[": permission denied"]),
    (RangeFull, &["range is full", " is full; you may"]),
    (
        OutsideRange,
        &["not within the service CIDR", "not within any service CIDR", "not within the port range"],
    ),
];

/// Phrases of fatal errors, which take precedence over `ERRORS`.
const FATAL_ERRORS: Phrases<Diagnosis> = &[
    (UnknownGate, &["unrecognized feature gate", "feature is locked"]),
    (UnknownFlag, &["unknown flag", "unknown shorthand flag"]),
    (UnknownPlugin, &["plugin is unknown"]),
    (BadFlagValue, &["invalid argument for flag", "flag needs an argument", "does not take any arguments"]),
    (PortInUse, &["address already in use"]),
    (NoDefaultRoute, &["suitable network address"]),
    (WebhookFailed, &["failed calling webhook"]),
    (HookFailed, &["PostStartHook"]),
    (LeaseLost, &["eaderelection lost", "leader election lost"]),
    (OutOfMemory, &["out of memory", "cannot allocate memory"]),
];

/// Phrases of fatal errors that count only if nothing else matches.
const VAGUE_FATAL_ERRORS: Phrases<Diagnosis> = &[
    (BadEncryptionConfig, &["encryption provider config", "encryptionConfiguration"]),
    (NoEtcd, &["storage factory", "storage backend", "etcd"]),
    (TimedOut, &["deadline exceeded"]),
    (Panic, &["panic: ", "fatal error: "]),
];

/// The error without the names in it: quoted words, paths, and words with a hyphen or several dots.
fn without_names(error: &str) -> String {
    let is_name = |word: &str| {
        let word = word.trim_end_matches([':', ',', ';', ')']);
        let is_quoted = word.len() > 1 && word.starts_with('"') && word.ends_with('"');
        is_quoted || word.contains('-') || word.matches('.').count() > 1 || word.starts_with('/')
    };
    // The colon after a name is kept, since some phrases begin with one.
    let words = error
        .split(' ')
        .filter_map(|word| if is_name(word) { word.ends_with(':').then_some(":") } else { Some(word) });
    words.into_iter().join(" ")
}

fn look_up<T: Copy>(table: Phrases<T>, words: &str) -> Option<T> {
    let row = table.iter().find(|(_, phrases)| phrases.iter().any(|phrase| words.contains(phrase)));
    row.map(|(found, _)| *found)
}

thread_local! {
    static RECENT: RefCell<MessageCache<(Cause, Option<Diagnosis>), 1>> = RefCell::new(MessageCache::new(256, 1 << 10));
}

fn class_and_diagnosis(error: &str) -> (Cause, Option<Diagnosis>) {
    RECENT.with_borrow_mut(|cache| {
        *cache.get([error.as_bytes()], |found| {
            let words = without_names(error);
            *found = (look_up(CLASSES, &words).unwrap_or_default(), look_up(ERRORS, &words));
        })
    })
}

pub(crate) fn class(innermost: &str) -> Cause {
    class_and_diagnosis(innermost).0
}

pub(crate) fn for_error(error: &str) -> Option<Diagnosis> {
    class_and_diagnosis(error).1
}

pub(crate) fn for_fatal_error(error: &str) -> Option<Diagnosis> {
    let words = without_names(error);
    [FATAL_ERRORS, ERRORS, VAGUE_FATAL_ERRORS].into_iter().find_map(|table| look_up(table, &words))
}

/// Whether a call failed in the Konnectivity tunnel, before it reached its target.
pub(crate) fn is_from_konnectivity(error: &str) -> bool {
    ["No agent available", "No backend available"].iter().any(|words| error.contains(words))
        || error.split("dial unix ").skip(1).any(|socket| socket.contains("konnectivity"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_error_gives_the_class() {
        for (innermost, expected) in [
            ("connection refused", Cause::NotReady),
            ("certificate has expired", Cause::Certificate),
            ("request canceled (Client.Timeout exceeded while awaiting headers)", Cause::Timeout),
            ("no matching prefix found", Cause::Decryption),
            ("no such host", Cause::Address),
            ("the moon is full", Cause::Other),
        ] {
            assert_eq!(class(innermost), expected, "{innermost}");
        }
    }

    #[test]
    fn names_decide_nothing() {
        for innermost in [
            r#"service "certificate-guard" not found"#,
            r#"no endpoints available for service "timeout""#,
            r#"certificates.acme.example.com "web" not found"#,
        ] {
            assert_eq!(class(innermost), Cause::NotReady, "{innermost}");
        }
        assert_eq!(for_fatal_error("open /etc/etcd/ca.crt: is a directory"), None);
    }

    #[test]
    fn deaths_are_known_by_their_most_exact_words() {
        for (error, expected) in [
            (
                r#"invalid argument "X=true" for "--feature-gates" flag: unrecognized feature gate: X"#,
                UnknownGate,
            ),
            (r#"invalid argument "ten" for "--secure-port" flag: not a number"#, BadFlagValue),
            (r#"enable-admission-plugins plugin "Nope" is unknown"#, UnknownPlugin),
            ("open /etc/kubernetes/pki/sa.key: permission denied", UnreadableFile),
            ("error opening encryption provider configuration file: no such file or directory", MissingFile),
            ("error creating storage factory: context deadline exceeded", NoEtcd),
            ("context deadline exceeded", TimedOut),
            (
                r#"PostStartHook "rbac/bootstrap-roles" failed: timed out waiting for the condition"#,
                HookFailed,
            ),
            ("fatal error: runtime: out of memory", OutOfMemory),
            ("panic: runtime error: index out of range", Panic),
        ] {
            assert_eq!(for_fatal_error(error), Some(expected), "{error}");
        }
    }
}
