//! What the baseline asks and no source could show.

use itertools::Itertools;

use super::sentence::{NAMED, Wording};
use crate::model::{Attribute, Evidence, Unseen, words};

pub(super) fn unseen<'a>(unseen: &Unseen) -> Wording<'a> {
    const PASS_ALL: &str = "pass the folder that has them all, or say with --evidence which to ask for";
    const COLLECT: &str = "collect the same dumps, with the same audit policy, as for the baseline's runs";
    if let Some(damage) = unseen.damaged.first() {
        return Wording::new(format!("{} could not be used, so what it shows was not checked", damage.file));
    }
    let (things, sources) = (things(unseen), unseen.sources.iter().map(source).join(" or "));
    let (summary, advice) = match (sources.is_empty(), things.is_empty()) {
        (true, true) => ("the run has nothing that the baseline can judge".to_owned(), COLLECT),
        (false, true) => {
            (format!("there is no {sources}, though the baseline was learned with one"), PASS_ALL)
        }
        (false, false) => (format!("with no {sources}, these were not checked: {things}"), PASS_ALL),
        (true, false)
            if unseen.kinds.is_empty() && unseen.settings.is_empty() && unseen.attributes.is_empty() =>
        {
            (
                format!("no source of this run can show {things}"),
                "add the source that shows it (an audit log with bodies times workloads), or leave that source out with --evidence",
            )
        }
        (true, false) => {
            (format!("what was collected does not show all that the baseline asks of {things}"), COLLECT)
        }
    };
    Wording::new(summary).advice(Some(advice))
}

/// The note for what `--evidence` left out.
pub(super) fn left_out(unseen: &Unseen) -> String {
    let (things, sources) = (things(unseen), words::and(unseen.sources.iter().map(source)));
    match (sources.is_empty(), things.is_empty()) {
        (true, _) => format!("--evidence left out the source that shows {things}"),
        (false, true) => format!("--evidence left out the {sources}"),
        (false, false) => format!("--evidence left out the {sources}, so these were not checked: {things}"),
    }
}

fn source(source: &Evidence) -> &'static str {
    match source {
        Evidence::Log => "apiserver log",
        Evidence::Audit => "audit log",
        Evidence::Objects => "object dump",
    }
}

fn things(Unseen { kinds, settings, attributes, deadlines, types, .. }: &Unseen) -> String {
    let things = deadlines
        .iter()
        .map(|deadline| format!("the deadline for {deadline}"))
        .chain(kinds.iter().map(|kind| format!("{}s", kind.noun())))
        .chain(attributes.iter().map(|&name| attribute(name).to_owned()))
        .chain((!settings.is_empty()).then(|| format!("the settings of {}", words::some(settings, NAMED))))
        .chain(types.iter().map(|kind| format!("`{kind}`, which `severity` makes an error")));
    words::some(things.unique(), 3 * NAMED)
}

fn attribute(name: Attribute) -> &'static str {
    match name {
        Attribute::Ready | Attribute::Conditions => "readiness",
        Attribute::Images => "images",
        Attribute::Chart | Attribute::App => "chart versions",
        Attribute::Versions | Attribute::Stored | Attribute::Scope | Attribute::Schema => {
            "CRDs' versions and schemas"
        }
        Attribute::FailurePolicy | Attribute::FailsOpen => "failure policies",
        Attribute::Phases => "webhooks",
        Attribute::Kubelet => "kubelet versions",
        Attribute::Type | Attribute::Count | Attribute::Value => "some values",
    }
}
