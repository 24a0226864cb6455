//! Groups the findings that have no cause among the others into rows.

use hashbrown::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;

use super::problems::{self, CommonCause};
use crate::compare::case::Case;
use crate::kubernetes::{Component, group_of};
use crate::model::thresholds::SCATTERED_STAGES;
use crate::model::{Change, DeviationType, Finding, Health, InfoReason, Kind, ObjectChange, Topic};

/// Findings with an equal `RowKey` and the same waiver share a row.
#[derive(PartialEq, Eq, Hash)]
enum RowKey<'a> {
    Alone(usize),
    Process(DeviationType, Option<&'a str>),
    /// All findings of one deviation type, either of one kind or of any kind.
    Every(DeviationType, Option<Kind>),
    /// Missing or unexpected CRD groups and services, which are then divided by component.
    Installs(DeviationType),
    Component(DeviationType, Option<Component>),
    Namespace(&'a str),
    Objects(DeviationType, Option<Component>),
    Idle(Option<Component>),
    /// One edit that reached several components, by the number of its first finding.
    Edit(usize),
    /// Objects that the baseline's sources could not have shown.
    Untaught,
    Regenerated,
    Addresses,
    Defaults,
    Disagreements,
    Deadlines,
    Problem(CommonCause<'a>),
}

pub(super) fn into_rows<'a>(case: &Case<'_>, roots: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    let shared_edits = shared_edits(case, roots);
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for (number, &finding) in roots.iter().enumerate() {
        let edit = shared_edits.get(&number).map(|&first| RowKey::Edit(first));
        let key = edit.or_else(|| row_key(case, finding)).unwrap_or(RowKey::Alone(number));
        groups.entry((key, finding.waiver)).or_default().push(finding);
    }
    let rows = groups.into_iter().flat_map(|((key, _), mut findings)| match key {
        RowKey::Installs(DeviationType::Missing) if looks_like_one_ha_member(case, &findings) => {
            vec![findings]
        }
        RowKey::Installs(DeviationType::Missing) => case.by_component(&findings),
        RowKey::Installs(_) => by_install(case, &findings),
        _ => {
            findings.sort_by_key(|finding| problems::informativeness(finding));
            vec![findings]
        }
    });
    rows.collect()
}

/// For each changed setting that another component has too, the number of the first finding with that edit.
fn shared_edits(case: &Case<'_>, roots: &[&Finding]) -> HashMap<usize, usize> {
    let edits = roots.iter().enumerate().filter_map(|(number, finding)| {
        let change = finding.field_change().filter(|change| change.field.attribute().is_none())?;
        Some((change.edit(), number))
    });
    let by_edit = edits.into_group_map().into_values();
    let shared = by_edit.filter(|same| !same.iter().map(|&number| case.component(roots[number])).all_equal());
    // One value of a chart can set several fields, in the same objects.
    let by_objects =
        shared.into_group_map_by(|same| same.iter().map(|&number| &roots[number].object).collect_vec());
    let rows = by_objects.into_values().map(|edits| edits.concat().into_iter().sorted().collect_vec());
    rows.flat_map(|row| row.iter().map(|&number| (number, row[0])).collect_vec()).collect()
}

/// `None` for a finding that gets a row of its own.
fn row_key<'a>(case: &Case<'_>, finding: &'a Finding) -> Option<RowKey<'a>> {
    let (change, kind) = (finding.deviation_type(), finding.kind());
    Some(match &finding.change {
        Change::NeverServed(outage) | Change::Restart(outage) => {
            RowKey::Process(change, outage.member.as_deref())
        }
        Change::Missing | Change::Unexpected if finding.waiver.is_some() => RowKey::Every(change, None),
        Change::Missing | Change::Unexpected if !kind?.is_timed() => RowKey::Every(change, kind),
        Change::Unexpected if case.is_stock() => RowKey::Every(change, None),
        Change::Missing | Change::Unexpected => RowKey::Installs(change),
        Change::Renamed { is_generated: true, .. } => RowKey::Regenerated,
        Change::Renamed { .. } if kind == Some(Kind::Service) => {
            RowKey::Namespace(group_of(finding.subject()))
        }
        Change::Renamed { .. } | Change::Count { .. } => RowKey::Component(change, case.component(finding)),
        Change::Replaced { .. } if finding.key.topic == Topic::Address => RowKey::Addresses,
        Change::Object(_) if kind == Some(Kind::Node) && change != DeviationType::Changed => return None,
        Change::Object(ObjectChange::Health(Health::RolledBack { .. })) => return None,
        Change::Object(ObjectChange::Idle) => RowKey::Idle(case.component(finding)),
        Change::Object(ObjectChange::Unexpected) if finding.info_reason == Some(InfoReason::Untaught) => {
            RowKey::Untaught
        }
        Change::Object(_) if matches!(kind, Some(Kind::Flag | Kind::Node)) => RowKey::Every(change, kind),
        Change::Object(_) => RowKey::Objects(change, case.component(finding)),
        Change::ByDefault { .. } => RowKey::Defaults,
        Change::Moved { .. } => RowKey::Every(change, kind),
        Change::Disagreed { .. } => RowKey::Disagreements,
        Change::Problem(problem) => RowKey::Problem(problems::common_cause(problem)),
        Change::Late { .. } => RowKey::Deadlines,
        _ => return None,
    })
}

/// Whether only services are missing, and from many stages that did happen. The first member of an HA
/// cluster looks so, and may never mention the others.
pub(crate) fn looks_like_one_ha_member(case: &Case<'_>, gaps: &[&Finding]) -> bool {
    let happened =
        gaps.iter().filter_map(|gap| gap.stage).dedup().filter(|&stage| case.aligned.spans[stage].is_some());
    case.run.is_some_and(|run| run.apiservers.members.len() == 1)
        && gaps.iter().all(|gap| gap.kind() == Some(Kind::Service))
        && happened.count() >= SCATTERED_STAGES
}

/// Groups unexpected milestones by install. A later install of the same component joins the first.
fn by_install<'a>(case: &Case<'_>, extras: &[&'a Finding]) -> Vec<Vec<&'a Finding>> {
    let milestones: HashMap<_, _> =
        case.aligned.timed_extras().map(|extra| (extra.subject.as_str(), extra)).collect();
    let is_one_install = |a: &&Finding, b: &&Finding| {
        milestones
            .get(a.subject())
            .zip(milestones.get(b.subject()))
            .is_some_and(|(a, b)| case.components().is_one_install(a, b))
    };
    let (mut groups, mut begun) = (Vec::<Vec<_>>::new(), HashMap::new());
    for install in extras.chunk_by(is_one_install) {
        let at = case
            .component(install[0])
            .and_then(|component| begun.get(&component).copied())
            .unwrap_or(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].extend(install);
        install
            .iter()
            .filter_map(|extra| case.component(extra))
            .for_each(|component| _ = begun.entry(component).or_insert(at));
    }
    groups
}
