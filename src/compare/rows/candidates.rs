//! The findings that can explain others, indexed so that no rule has to search them all.

use hashbrown::HashMap;

use super::FindingId;
use super::interruptions::Interruptions;
use crate::compare::case::Case;
use crate::kubernetes::Component;
use crate::model::{
    Attribute, Change, Denial, Finding, Health, InfoReason, Key, Kind, ObjectChange, ObjectId, Problem,
    ProblemKind, Refuser, Wait,
};

/// What happened to a component, which can explain other findings about that component.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ComponentState {
    /// One of its CRD groups or services is missing.
    NotInstalled,
    /// One of its CRD groups or services is unexpected.
    Added,
    /// RBAC denies its service account.
    Denied,
    LacksWorkload,
    /// One of its workloads is not ready, or wants no pods.
    Unready,
}

/// Where a field holds one finding of several, it is the first. Only the first group of fields has waived findings.
pub(super) struct Candidates<'a, 'c> {
    pub case: &'a Case<'c>,
    pub findings: &'a [Finding],
    pub interruptions: Interruptions,
    /// The findings about the apiserver, its log or a stage. There are never many.
    general: Vec<FindingId>,
    /// The problems other than denials.
    problems: Vec<(FindingId, &'a Problem)>,
    /// The finding that reports each denial, by [`Denial::subject`].
    pub denials: HashMap<&'a str, FindingId>,

    /// The findings about the versions of each API group.
    pub by_api_group: HashMap<&'a str, Vec<FindingId>>,
    /// For each stage, a CRD group or a service that it lacks.
    pub missing_in_stage: Vec<Option<FindingId>>,
    pub by_component: HashMap<(ComponentState, Component), FindingId>,
    /// A finding about a milestone of each kind.
    pub by_kind: HashMap<Kind, FindingId>,
    pub missing_or_unwell: HashMap<&'a Key, FindingId>,
    pub changed_setting: HashMap<&'a ObjectId, FindingId>,
    pub missing_api_or_plugin: Option<FindingId>,
    pub missing_workload: Option<FindingId>,
    pub missing_nodes: Option<FindingId>,
}

impl<'a, 'c> Candidates<'a, 'c> {
    pub fn new(case: &'a Case<'c>, findings: &'a [Finding]) -> Self {
        let mut candidates = Self {
            case,
            findings,
            interruptions: Interruptions::new(findings),
            general: Vec::new(),
            problems: Vec::new(),
            denials: HashMap::new(),
            by_api_group: HashMap::new(),
            missing_in_stage: vec![None; case.baseline.stages.len()],
            by_component: HashMap::new(),
            by_kind: HashMap::new(),
            missing_or_unwell: HashMap::new(),
            changed_setting: HashMap::new(),
            missing_api_or_plugin: None,
            missing_workload: None,
            missing_nodes: None,
        };
        for (id, finding) in findings.iter().enumerate() {
            match &finding.change {
                Change::Problem(problem) => candidates.add_problem(id, problem),
                Change::Object(change) => candidates.add_object(id, finding, change),
                _ => candidates.add_other(id, finding),
            }
        }
        candidates
    }

    fn add_problem(&mut self, id: FindingId, problem: &'a Problem) {
        let denials = self.case.denials_behind(problem);
        if !denials.is_empty() {
            self.denials.entry(&problem.subject).or_insert(id);
        }
        if problem.kind != ProblemKind::Denied {
            self.problems.push((id, problem));
            return;
        }
        for denial in denials.iter().filter(|denial| denial.by == Refuser::Rbac) {
            self.add_component(ComponentState::Denied, self.case.component_of_account(&denial.who), id);
        }
    }

    fn add_object(&mut self, id: FindingId, finding: &'a Finding, change: &ObjectChange) {
        if let (ObjectChange::Field(change), Some(object)) = (change, &finding.object)
            && change.field.attribute().is_none()
            && finding.info_reason != Some(InfoReason::Placeholder)
        {
            self.changed_setting.entry(object).or_insert(id);
        }
        let Some(kind) = finding.kind().filter(|_| finding.waiver.is_none()) else { return };
        if finding.is_missing_or_unwell() {
            self.missing_or_unwell.insert(&finding.key, id);
        }
        match (change, kind) {
            (ObjectChange::Missing(_), Kind::Node) => self.missing_nodes = Some(id),
            (ObjectChange::Field(change), _) if change.is_about(Attribute::Count) && !change.is_growth() => {
                self.missing_nodes = Some(id);
            }
            (ObjectChange::Missing(_), Kind::Workload) => {
                self.missing_workload.get_or_insert(id);
                self.add_component(ComponentState::LacksWorkload, self.case.component(finding), id);
            }
            (ObjectChange::Health(Health::Unready { .. }), Kind::Workload) | (ObjectChange::Idle, _) => {
                self.add_component(ComponentState::Unready, self.case.component(finding), id);
            }
            _ => {}
        }
    }

    fn add_other(&mut self, id: FindingId, finding: &'a Finding) {
        let is_one_of_many = matches!(
            finding.change,
            Change::Missing
                | Change::Unexpected
                | Change::Renamed { .. }
                | Change::Count { .. }
                | Change::Slow { wait: Wait::Ready(_) | Wait::Before(_), .. }
        );
        if !is_one_of_many {
            self.general.push(id);
        }
        let Some(kind) = finding.kind().filter(|_| finding.waiver.is_none()) else { return };
        self.by_kind.entry(kind).or_insert(id);
        if let Some(group) = kind.group(finding.subject()).filter(|_| kind.is_group() || kind == Kind::Api) {
            self.by_api_group.entry(group).or_default().push(id);
        }
        match (&finding.change, finding.stage) {
            (Change::Missing, Some(stage)) if kind.is_timed() => {
                self.missing_in_stage[stage].get_or_insert(id);
                self.add_component(ComponentState::NotInstalled, self.case.component(finding), id);
            }
            (Change::Missing, _) if matches!(kind, Kind::Api | Kind::Admission) => {
                self.missing_api_or_plugin.get_or_insert(id);
            }
            (Change::Unexpected, _) if kind.is_timed() => {
                self.add_component(ComponentState::Added, self.case.component(finding), id);
            }
            _ => {}
        }
    }

    fn add_component(&mut self, state: ComponentState, component: Option<Component>, id: FindingId) {
        if let Some(component) = component {
            self.by_component.entry((state, component)).or_insert(id);
        }
    }

    /// The first such finding about the apiserver, its log or a stage.
    pub fn general(&self, is_such: impl Fn(&Finding) -> bool) -> Option<FindingId> {
        self.general.iter().copied().find(|&id| is_such(&self.findings[id]))
    }

    pub fn problem(&self, is_such: impl Fn(&Problem) -> bool) -> Option<FindingId> {
        self.problems.iter().find(|(_, problem)| is_such(problem)).map(|(id, _)| *id)
    }

    /// The first finding that reports one of these denials.
    pub fn reporting<'d>(&self, denials: impl Iterator<Item = &'d Denial>) -> Option<FindingId> {
        denials.filter_map(|denial| self.denials.get(denial.subject().as_str()).copied()).min()
    }

    /// The first such change in the API group of `finding`.
    pub fn in_api_group(&self, finding: &Finding, is_such: impl Fn(&Change) -> bool) -> Option<FindingId> {
        let ids = self.by_api_group.get(finding.kind()?.group(finding.subject())?)?;
        ids.iter().copied().find(|&id| is_such(&self.findings[id].change))
    }

    /// The finding that says that the component of `finding` is in this state.
    pub fn in_component(&self, finding: &Finding, state: ComponentState) -> Option<FindingId> {
        self.by_component.get(&(state, self.case.component(finding)?)).copied()
    }
}
