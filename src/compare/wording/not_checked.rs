//! Rows and notes about what was not checked, and why.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::sentence::{NAMED, Wording, deadline_name};
use crate::compare::case::Case;
use crate::model::{Attribute, Check, Evidence, Kind, NotChecked, WhyNotChecked, words};

const GET_WHOLE_LOG: &str =
    "get the whole log, with its rotated files; `minikube logs` and `--tail` keep only its end";
const PASS_ALL_SOURCES: &str = "pass the folder that has them all, or say with --evidence which to ask for";
const COLLECT_THE_SAME: &str =
    "collect the same dumps, with the same audit policy, as for the baseline's runs";

pub(super) fn row<'a>(case: &Case<'_>, NotChecked { why, what, .. }: &NotChecked) -> Wording<'a> {
    let checks = checks_in_words(case, what);
    let is_written_by_hand = |check: &Check| matches!(check, Check::Deadline(_) | Check::Severity(_));
    let (summary, advice) = match why {
        WhyNotChecked::Damaged(files) => {
            let files = words::some(files.iter().map(|damage| &damage.file).unique(), NAMED);
            return Wording::new(format!("{files} could not be used, so what it shows was not checked"));
        }
        WhyNotChecked::LacksSources(sources) => {
            let sources = sources.iter().map(source_name).join(" or ");
            let summary = match what.is_empty() {
                true => format!("there is no {sources}, though the baseline was learned with one"),
                false => format!("with no {sources}, these were not checked: {checks}"),
            };
            (summary, PASS_ALL_SOURCES)
        }
        WhyNotChecked::NotCollected if what.is_empty() => {
            ("the run has nothing that the baseline can judge".to_owned(), COLLECT_THE_SAME)
        }
        WhyNotChecked::NotCollected if what.iter().all(is_written_by_hand) => (
            format!("no source of this run can show {checks}"),
            "add the source that shows it (an audit log with bodies times workloads), or leave that source out with --evidence",
        ),
        WhyNotChecked::NotCollected => {
            (format!("these were not collected, so they were not checked: {checks}"), COLLECT_THE_SAME)
        }
        WhyNotChecked::StartCutOff => {
            ("the log's start is cut off, so it cannot show the bring-up".to_owned(), GET_WHOLE_LOG)
        }
        WhyNotChecked::FirstStartCutOff => {
            ("the first start is cut off, and the log shows only a later one".to_owned(), GET_WHOLE_LOG)
        }
        WhyNotChecked::NoGroups => (
            "the log announces no API group at all".to_owned(),
            "check that the log was not filtered, and that the AggregatedDiscoveryEndpoint gate is on",
        ),
        WhyNotChecked::ExistingCluster => (
            "this is a restart of an existing cluster, which does not log its services again".to_owned(),
            "use --scope restart to judge what a restart shows",
        ),
        WhyNotChecked::OneMemberOf(peers) => (
            format!("this is one of {peers} apiservers, and each logs only the writes that it served"),
            "pass every member's log with --merge, or use --scope restart",
        ),
    };
    Wording::new(summary).advice(Some(advice))
}

/// The note for what `--evidence` left out, if it left out anything that the baseline asks.
pub(super) fn left_out(case: &Case<'_>, sources: &[Evidence], what: &BTreeSet<Check>) -> Option<String> {
    let (checks, sources) = (checks_in_words(case, what), words::and(sources.iter().map(source_name)));
    Some(match (sources.is_empty(), checks.is_empty()) {
        (true, true) => return None,
        (true, false) => format!("--evidence left out the source that shows {checks}"),
        (false, true) => format!("--evidence left out the {sources}"),
        (false, false) => format!("--evidence left out the {sources}, so these were not checked: {checks}"),
    })
}

fn source_name(source: &Evidence) -> &'static str {
    match source {
        Evidence::Log => "apiserver log",
        Evidence::Audit => "audit log",
        Evidence::Objects => "object dump",
    }
}

/// An attribute is named with its objects, since the report may well show the same attribute of other objects.
fn checks_in_words(case: &Case<'_>, checks: &BTreeSet<Check>) -> String {
    let (mut phrases, mut attributes, mut settings) = (Vec::new(), Vec::new(), Vec::new());
    for check in checks {
        match check {
            Check::Deadline(selector) => {
                phrases.push(format!("the deadline for {}", deadline_name(case, selector)))
            }
            Check::Milestones(Kind::Service) => phrases.push("the creation of services".to_owned()),
            Check::Milestones(Kind::Resource) => phrases.push("the first writes of resources".to_owned()),
            Check::Milestones(kind) | Check::Objects(kind) => phrases.push(format!("{}s", kind.noun())),
            Check::Attribute(attribute, id) => attributes.push((attribute_name(*attribute), id)),
            Check::Settings(kind) => settings.push(kind),
            Check::Severity(kind) => phrases.push(format!("`{kind}`, which `severity` makes an error")),
        }
    }
    for (attribute, same) in &attributes.into_iter().sorted().dedup().chunk_by(|(attribute, _)| *attribute) {
        let objects = same.map(|(_, id)| id).collect_vec();
        phrases.push(match objects.len() {
            1 => format!("the {attribute} of {}", objects[0]),
            count => format!("the {attribute} of {count} objects (such as {})", objects[0]),
        });
    }
    if !settings.is_empty() {
        phrases.push(format!("the settings of {}", words::some(settings, NAMED)));
    }
    words::some(phrases, 3 * NAMED)
}

fn attribute_name(attribute: Attribute) -> &'static str {
    match attribute {
        Attribute::Ready | Attribute::Conditions => "readiness",
        Attribute::Images => "images",
        Attribute::Chart | Attribute::App => "chart version",
        Attribute::Versions | Attribute::Stored | Attribute::Scope | Attribute::Schema => {
            "versions and schema"
        }
        Attribute::FailurePolicy | Attribute::FailsOpen => "failure policy",
        Attribute::Phases => "admission phases",
        Attribute::Kubelet => "kubelet version",
        Attribute::Type => "type",
        Attribute::Count => "count",
        Attribute::Value => "value",
    }
}
