//! Flags from a verbose log's `FLAG:` lines.

use bootdiff::Kind;

use super::platform::{find, subjects};
use crate::logs::{Log, check, learn, rows};

fn verbose(flags: &[&str]) -> Log {
    let all = ["--help=\"false\"", "--etcd-servers=\"[https://u:p@etcd:2379]\""].iter().chain(flags);
    all.fold(Log::healthy(), |log, flag| log.info(0.5, &format!("FLAG: {flag}")))
}

#[test]
fn a_logged_flag_is_spelled_as_given_and_keeps_no_address() {
    let run =
        verbose(&["--event-ttl=\"1h0m0s\"", "--oidc-issuer-url=\"\"", "--livez-grace-period=\"0s\""]).run();
    assert_eq!(subjects(&run, Kind::Flag), ["--etcd-servers", "--event-ttl", "--help"]);
    assert_eq!(find(&run, Kind::Flag, "--event-ttl")["attributes"]["value"], "1h");
    assert!(find(&run, Kind::Flag, "--etcd-servers")["attributes"].is_null());
    assert!(subjects(&verbose(&["--kube-api-qps=\"20\""]).run(), Kind::Flag).is_empty());
}

#[test]
fn another_value_is_a_deviation_and_a_new_default_is_none_and_a_quiet_log_cannot_tell() {
    let baseline = learn([verbose(&["--event-ttl=\"1h0m0s\""])]);
    let changed = rows(&check(&baseline, &verbose(&["--event-ttl=\"2h0m0s\""])));
    assert!(changed.len() == 1 && changed[0].contains("--event-ttl"), "{changed:?}");
    assert_eq!(rows(&check(&baseline, &verbose(&["--event-ttl=\"1h0m0s\"", "--new=\"true\""]))), [""; 0]);
    let quiet = rows(&check(&baseline, &Log::healthy()));
    assert!(
        quiet.len() == 1 && quiet[0].starts_with("error unseen") && quiet[0].contains("flags"),
        "{quiet:?}"
    );
}
