//! Both sides' milestones, and the objects that differ, as lines, in an order in which a diff shows only what differs.

use std::time::Duration;

use itertools::Itertools;

use crate::compare::alignment::{Alignment, Extra};
use crate::compare::case::Case;
use crate::model::{Change, FieldChange, Finding, Kind, ObjectChange, Severity, Topic};

pub(in crate::compare) fn sequences(case: &Case<'_>, findings: &[Finding]) -> [Vec<String>; 2] {
    let is_reordered = findings
        .iter()
        .any(|finding| matches!(finding.change, Change::Order { .. }) && finding.severity > Severity::Info);
    let ([mut old, mut new], [staged_old, staged_new]) =
        (configuration(case), staged(&case.aligned, is_reordered));
    old.extend(staged_old);
    new.extend(staged_new);
    for [before, after] in findings.iter().filter_map(other_lines) {
        old.extend(before);
        new.extend(after);
    }
    [old, new]
}

/// The old and the new line for a difference that is in no milestone, such as another image.
fn other_lines(finding: &Finding) -> Option<[Option<String>; 2]> {
    let name = format!("{} {}", finding.key.topic.noun(), finding.subject());
    let both = |old: String, new: String| [old, new].map(|value| Some(format!("{name} {value}")));
    Some(match &finding.change {
        _ if finding.severity == Severity::Info => return None,
        Change::Object(ObjectChange::Missing(_)) => [Some(name), None],
        Change::Object(ObjectChange::Unexpected) => [None, Some(name)],
        Change::Object(ObjectChange::Field(FieldChange { field, old, new })) => {
            both(format!("{field}: {old}"), format!("{field}: {new}"))
        }
        Change::Replaced { old, new } if matches!(finding.key.topic, Topic::Address | Topic::Gates) => {
            both(old.clone(), new.clone())
        }
        _ => return None,
    })
}

fn configuration(Case { baseline, found, .. }: &Case<'_>) -> [Vec<String>; 2] {
    let mut old = baseline.kubernetes.iter().map(|version| format!("version {version}")).collect_vec();
    let mut new = found.version.iter().map(|version| format!("version {version}")).collect_vec();
    for (name, plugins) in baseline.admission.chains() {
        old.extend(plugins.iter().map(|plugin| format!("{name} {plugin}")));
        let loaded = found
            .milestones_of(Kind::Admission)
            .filter(|chain| chain.subject == name)
            .flat_map(|chain| chain.values());
        new.extend(
            loaded
                .filter(|plugin| !baseline.allows(Kind::Admission, plugin))
                .map(|plugin| format!("{name} {plugin}")),
        );
    }
    if !baseline.service_cidrs.is_empty() && found.milestones_of(Kind::ServiceCidr).next().is_some() {
        old.extend(baseline.service_cidrs.iter().sorted().map(|range| format!("service-cidr {range}")));
        new.extend(
            found
                .milestones_of(Kind::ServiceCidr)
                .map(|range| format!("service-cidr {}", range.subject))
                .sorted(),
        );
    }
    [old, new]
}

/// Within a stage any order is healthy, so the run's lines take the baseline's order there.
fn staged(aligned: &Alignment<'_>, is_reordered: bool) -> [Vec<String>; 2] {
    let mut latest = Duration::ZERO;
    let begins = aligned.spans.iter().map(|span| {
        let own = span.map_or(latest, |span| span.first.at);
        latest = latest.max(own);
        if is_reordered { own } else { latest }
    });
    let begins = begins.collect_vec();
    let line = |kind: Kind, subject: &str| {
        // A log often cannot tell a CRD group from an aggregated API, so both get one name.
        let noun = if kind.is_group() { "API group" } else { kind.noun() };
        (kind.is_timed() || kind == Kind::Api).then(|| format!("{noun} {subject}"))
    };

    let paired = aligned
        .pairs
        .iter()
        .filter_map(|pair| Some((pair.stage, line(pair.entry.kind, pair.entry.subject)?)));
    let gaps = aligned.gaps.iter().chain(aligned.renames.iter().map(|rename| &rename.old));
    let old = paired.clone().chain(gaps.filter_map(|gap| Some((gap.stage, line(gap.kind, gap.subject)?))));

    let in_stage = |stage: usize| (begins[stage], stage);
    let by_time = |extra: &Extra<'_>| {
        if extra.kind == Kind::Api { in_stage(0) } else { (extra.milestone.at, usize::MAX) }
    };
    let renamed = aligned.renames.iter().map(|rename| (in_stage(rename.old.stage), &rename.new));
    let extras = aligned.extras.iter().map(|extra| (by_time(extra), extra)).chain(renamed);
    let new = paired
        .map(|(stage, line)| (in_stage(stage), line))
        .chain(extras.filter_map(|(place, extra)| Some((place, line(extra.kind, extra.subject)?))));
    [old.sorted().map(|(_, line)| line).collect(), new.sorted().map(|(_, line)| line).unique().collect()]
}
