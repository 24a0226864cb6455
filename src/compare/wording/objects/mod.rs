//! Rows about what exists at the end.

mod health;
mod images;
mod settings;

use std::cmp::Reverse;

use itertools::Itertools;

pub(super) use self::images::short_change;
pub(super) use self::settings::behind_denial;
use crate::compare::case::Case;
use crate::compare::rows::Row;
use crate::compare::wording::sentence::{Wording, components, counts_by_kind, kind_and_name, subjects};
use crate::kubernetes::fails_more_openly;
use crate::model::{
    Attribute, Expect, FieldChange, Finding, Health, InfoReason, Kind, ObjectChange, ObjectId, words,
};

pub(super) fn object<'a>(case: &Case<'_>, row: &Row<'a>, change: &ObjectChange) -> Wording<'a> {
    let (heads, head) = (&row.heads[..], row.heads[0]);
    let wording = match change {
        _ if head.kind() == Some(Kind::Flag) => flags(heads),
        ObjectChange::Missing(_) => with_rights(case, heads, missing(case, heads)),
        ObjectChange::Unexpected => with_rights(case, heads, unexpected(case, heads)),
        ObjectChange::Field(change @ FieldChange { old, new, .. }) if change.is_about(Attribute::Count) => {
            let nodes = if new.to_string() == "1" { "node" } else { "nodes" };
            Wording::new(format!("the cluster has {new} {} {nodes}, not {old}", head.subject()))
                .values_in_summary(old, new)
                .covers(heads)
        }
        ObjectChange::Field(_) => changed(case, heads),
        ObjectChange::Idle => {
            let run = if heads.len() == 1 { "runs" } else { "run" };
            Wording::new(format!("{} {run} no pods", first_and_more(case, heads)))
                .covers(heads)
                .advice(Some("look for `replicas: 0`, or for a selector that fits no node"))
        }
        ObjectChange::Health(health) => return health::unwell(case, heads, health),
    };
    health::with_effects(case, row, wording)
}

/// Says what a binding that came or went grants.
fn with_rights<'a>(case: &Case<'_>, heads: &[&'a Finding], mut wording: Wording<'a>) -> Wording<'a> {
    let compared = heads.iter().copied().filter(|head| head.info_reason.is_none()).collect_vec();
    let rights = compared.iter().flat_map(|head| case.rights_changed(head)).collect_vec();
    match heads {
        _ if rights.is_empty() => {}
        [_] => wording.summary = format!("{}: {}", settings::in_words(&rights), wording.summary),
        _ => wording.evidence.push(settings::in_words(&rights)),
    }
    wording.evidence.extend(settings::sources(case, &compared));
    wording
}

fn missing<'a>(case: &Case<'_>, heads: &[&'a Finding]) -> Wording<'a> {
    let deletion = |finding: &Finding| match finding.object_change() {
        Some(ObjectChange::Missing(Some(gone))) => {
            Some(format!("deleted at {} by {}", words::offset(gone.at), gone.by))
        }
        _ => None,
    };
    let title = components(case, heads);
    match (heads, deletion(heads[0])) {
        ([only], Some(deletion)) => {
            Wording::new(format!("{} was {deletion}", kind_and_name(only))).covers(heads)
        }
        ([only], None) if only.kind() == Some(Kind::Node) => {
            Wording::new(format!("there is no {} node", only.subject())).covers(heads)
        }
        ([only], None) => Wording::new(format!("{} is missing", kind_and_name(only))).covers(heads),
        (_, Some(deletion)) => {
            Wording::new(format!("{title} lacks {}, the first {deletion}", counts_by_kind(heads)))
        }
        _ => Wording::new(match case.component(heads[0]) {
            None => format!("{} are missing", counts_by_kind(heads)),
            Some(component) if case.has_an_object_of(&component) => {
                format!("{title} lacks {}", counts_by_kind(heads))
            }
            Some(_) => format!("{title} was not installed"),
        }),
    }
}

fn unexpected<'a>(case: &Case<'_>, heads: &[&'a Finding]) -> Wording<'a> {
    let is_untaught = heads[0].info_reason == Some(InfoReason::Untaught) && heads[0].waiver.is_none();
    match heads {
        _ if is_untaught => {
            Wording::new(format!("also there, where the baseline has not looked: {}", counts_by_kind(heads)))
        }
        [only] => Wording::new(format!("{} is not in the baseline", kind_and_name(only))).covers(heads),
        _ if case.component(heads[0]).is_none() => {
            Wording::new(format!("{} are not in the baseline", counts_by_kind(heads)))
        }
        _ => Wording::new(format!("{} added {}", components(case, heads), counts_by_kind(heads))),
    }
}

fn flags<'a>(heads: &[&'a Finding]) -> Wording<'a> {
    match (heads, heads[0].object_change()) {
        ([only], Some(ObjectChange::Field(FieldChange { old, new, .. }))) => {
            Wording::new(format!("{} is now {new}, and was {old}", kind_and_name(only)))
                .values_in_summary(old, new)
                .covers(heads)
        }
        ([only], Some(ObjectChange::Missing(_))) => {
            Wording::new(format!("{} is no longer set", kind_and_name(only))).covers(heads)
        }
        ([only], _) => Wording::new(format!("{} is now set", kind_and_name(only))),
        _ => {
            let is_apiservers = heads.iter().flat_map(|head| &head.object).all(ObjectId::is_apiserver_flag);
            let whose = if is_apiservers { "apiserver" } else { "control plane" };
            Wording::new(format!("the {whose}'s flags {} differ", subjects(heads)))
        }
    }
}

fn changed<'a>(case: &Case<'_>, heads: &[&'a Finding]) -> Wording<'a> {
    let attributes = heads.iter().filter_map(|&head| {
        let change = head.field_change()?;
        Some((head, change.field.attribute()?, change))
    });
    // The summary is about the most severe change. A chart's version comes first, since the rest follow from it.
    let first = attributes
        .clone()
        .min_by_key(|(head, name, _)| (Reverse(head.severity), *name != Attribute::Chart, *name));
    let Some((finding, name, FieldChange { old, new, .. })) = first else {
        return settings::changed(case, heads);
    };
    let same = attributes.filter(|(_, other, _)| *other == name).map(|(head, ..)| head).collect_vec();
    let (title, object) = (components(case, heads), kind_and_name(finding));
    let summary = match name {
        _ if *new == Expect::Varies => format!("the {name} of {object} now varies, and was {old}"),
        Attribute::Images => return images::row(case, &title, &same),
        Attribute::Schema if same.len() > 1 => {
            return Wording::new(format!("the schemas of {} changed", subjects(&same)));
        }
        Attribute::Schema => {
            let advice = "`bootdiff notes` on an earlier run and this one names the fields";
            return Wording::new(format!("the schema of {object} changed"))
                .advice(Some(advice))
                .covers(&same);
        }
        Attribute::FailurePolicy => {
            let how = if fails_more_openly(old.members(), new.members()) { "open" } else { "closed" };
            return Wording::new(format!("{object} now fails {how}")).values(old, new).covers(&[finding]);
        }
        Attribute::Chart | Attribute::App => format!("{title} went from {name} {old} to {new}"),
        Attribute::Versions => format!("{object} now serves {new}, and served {old}"),
        Attribute::Stored => format!("{object} is now stored as {new}, and was as {old}"),
        Attribute::Kubelet => format!("the {} nodes' kubelet is now {new}, and was {old}", finding.subject()),
        Attribute::FailsOpen => format!("{object} now fails open as {new}, and did as {old}"),
        Attribute::Phases => {
            format!("{object} is now {}, and was {}", words::and(new.members()), words::and(old.members()))
        }
        _ => format!("the {name} of {object} is now {new}, and was {old}"),
    };
    Wording::new(summary).values_in_summary(old, new).covers(&[finding])
}

fn first_and_more(case: &Case<'_>, heads: &[&Finding]) -> String {
    match heads {
        [only] => kind_and_name(only),
        _ => {
            format!("{} and {} more of {}", kind_and_name(heads[0]), heads.len() - 1, components(case, heads))
        }
    }
}

/// What the baseline has and what the run has, for an item.
pub(super) fn values(
    finding: &Finding,
    change: &ObjectChange,
    case: &Case<'_>,
) -> (Option<String>, Option<String>) {
    let subject = Some(finding.subject().to_owned());
    let value =
        || Some(case.found.objects.objects.get(finding.object.as_ref()?)?.get(Attribute::Value)?.to_string());
    match change {
        ObjectChange::Missing(_) if finding.kind() == Some(Kind::Flag) => {
            (Some("set".to_owned()), Some("not set".to_owned()))
        }
        ObjectChange::Unexpected if finding.kind() == Some(Kind::Flag) => {
            (Some("not set".to_owned()), value().or(Some("set".to_owned())))
        }
        ObjectChange::Missing(_) => (subject, None),
        ObjectChange::Unexpected => (None, subject),
        ObjectChange::Field(change) => settings::shown(finding, change).map(Some).into(),
        ObjectChange::Idle => (Some(Health::Ready.to_string()), Some(Health::Idle.to_string())),
        ObjectChange::Health(health) => (None, Some(health.to_string())),
    }
}
