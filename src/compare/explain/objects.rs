//! What explains a finding about an object, and what such a finding explains.

use hashbrown::HashMap;

use super::FindingId;
use crate::compare::case::Case;
use crate::kubernetes::{Component, Image};
use crate::model::{
    Attribute, Change, Denial, FieldChange, Finding, Health, Key, Kind, ObjectChange, ObjectId, ProblemKind,
    Reason, Refuser, WorkloadType,
};

/// The flags whose effect the log shows, as a finding of this kind.
const FLAGS: [(&str, Kind); 4] = [
    ("--enable-admission-plugins", Kind::Admission),
    ("--disable-admission-plugins", Kind::Admission),
    ("--runtime-config", Kind::Api),
    ("--service-cluster-ip-range", Kind::ServiceCidr),
];

/// What befell a component, as far as that explains more of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ComponentEvent {
    NeverCame,
    Came,
    Denied,
    LacksWorkload,
    Unready,
}

pub(super) struct ObjectCauses<'a> {
    case: &'a Case<'a>,
    by_component: HashMap<(ComponentEvent, Component), FindingId>,
    /// The findings that an object is missing or unready.
    by_key: HashMap<&'a Key, FindingId>,
    /// The first finding about each kind of milestone.
    by_kind: HashMap<Kind, FindingId>,
    /// Each denial with the finding that tells of it.
    denials: Vec<(&'a Denial, FindingId)>,
    lost_nodes: Option<FindingId>,
    /// The first workload that is missing.
    pub any_loss: Option<FindingId>,
}

impl<'a> ObjectCauses<'a> {
    pub fn new(case: &'a Case<'a>, findings: &'a [Finding]) -> Self {
        let (by_component, by_key, by_kind) = Default::default();
        let mut causes = Self {
            case,
            by_component,
            by_key,
            by_kind,
            denials: Vec::new(),
            lost_nodes: None,
            any_loss: None,
        };
        if !case.found.objects.objects.is_empty() || case.run.is_some_and(|run| !run.denials.is_empty()) {
            findings.iter().enumerate().for_each(|(id, finding)| causes.note(id, finding));
        }
        causes
    }

    fn note(&mut self, id: FindingId, finding: &'a Finding) {
        if let Some(problem) = finding.problem() {
            let denials = self
                .case
                .run
                .iter()
                .flat_map(|run| &run.denials)
                .filter(|denial| denial.subject() == problem.subject);
            self.denials.extend(denials.clone().map(|denial| (denial, id)));
            // An operator that is denied does none of its work.
            for denial in
                denials.filter(|denial| problem.kind == ProblemKind::Denied && denial.by == Refuser::Rbac)
            {
                self.record(ComponentEvent::Denied, self.component_of(&denial.who), id);
            }
        }
        let Some(kind) = finding.kind().filter(|_| finding.waiver.is_none()) else { return };
        let fate = match &finding.change {
            Change::Missing if kind.is_timed() => ComponentEvent::NeverCame,
            Change::Unexpected if kind.is_timed() => ComponentEvent::Came,
            Change::Object(change @ (ObjectChange::Missing(_) | ObjectChange::Health(_))) => {
                self.by_key.insert(&finding.key, id);
                match (change, kind) {
                    (ObjectChange::Missing(_), Kind::Node) => {
                        self.lost_nodes = Some(id);
                        return;
                    }
                    (ObjectChange::Health(Health::Unready { .. }), Kind::Workload) => ComponentEvent::Unready,
                    (ObjectChange::Missing(_), Kind::Workload) => {
                        self.any_loss.get_or_insert(id);
                        ComponentEvent::LacksWorkload
                    }
                    _ => return,
                }
            }
            Change::Object(ObjectChange::Idle) => ComponentEvent::Unready,
            Change::Object(ObjectChange::Field(change))
                if change.is_about(Attribute::Count) && !change.is_growth() =>
            {
                self.lost_nodes = Some(id);
                return;
            }
            Change::Object(_) => return,
            _ => {
                self.by_kind.entry(kind).or_insert(id);
                return;
            }
        };
        self.record(fate, self.case.component(finding), id);
    }

    fn record(&mut self, fate: ComponentEvent, component: Option<Component>, id: FindingId) {
        if let Some(component) = component {
            self.by_component.entry((fate, component)).or_insert(id);
        }
    }

    /// The component whose pods run as this service account.
    fn component_of(&self, account: &str) -> Option<Component> {
        let workload =
            self.case.run_objects().find(|object| object.service_account.as_deref() == Some(account));
        let id =
            workload.map_or_else(|| ObjectId::parse(Kind::Workload, account), |workload| workload.id.clone());
        // A user who is no service account has no namespace.
        self.case.components().component_of(Kind::Workload, &id.subject()).filter(|_| id.namespace.is_some())
    }

    fn of_component(&self, fate: ComponentEvent, finding: &Finding) -> Option<FindingId> {
        self.by_component.get(&(fate, self.case.component(finding)?)).copied()
    }

    /// The refusal of this very object, or of its pods.
    fn refusal(&self, finding: &Finding) -> Option<FindingId> {
        let (kind, subject) = (finding.kind()?, finding.subject());
        self.denials.iter().find(|(denial, _)| denial.refuses(kind, subject)).map(|(_, id)| *id)
    }

    /// The denial that kept a milestone or an object from being made.
    pub fn denial(&self, gap: &Finding) -> Option<FindingId> {
        self.refusal(gap).or_else(|| self.of_component(ComponentEvent::Denied, gap))
    }

    /// Why a resource was never written.
    pub fn of_unwritten(&self, gap: &Finding) -> Option<FindingId> {
        let definition = self.by_key.get(&Key::for_kind(Kind::Definition, gap.subject())).copied();
        let idle = || {
            [ComponentEvent::Denied, ComponentEvent::LacksWorkload, ComponentEvent::Unready]
                .into_iter()
                .find_map(|fate| self.of_component(fate, gap))
        };
        definition.or_else(idle)
    }

    pub fn cause_of(&self, finding: &Finding, change: &ObjectChange) -> Option<FindingId> {
        if finding.kind() == Some(Kind::Flag) {
            let (_, shown_as) = FLAGS.iter().find(|(flag, _)| *flag == finding.subject())?;
            return self.by_kind.get(shown_as).copied();
        }
        match change {
            ObjectChange::Missing(Some(_)) => None,
            ObjectChange::Missing(None) => {
                self.denial(finding).or_else(|| self.of_component(ComponentEvent::NeverCame, finding))
            }
            ObjectChange::Unexpected => self.of_component(ComponentEvent::Came, finding),
            // The nodes that it was meant for may be the ones that are gone.
            ObjectChange::Idle => {
                let object = self.case.object(finding.object.as_ref()?)?;
                self.lost_nodes.filter(|_| object.workload_type() == Some(WorkloadType::DaemonSet))
            }
            ObjectChange::Health(_) if finding.kind() != Some(Kind::Workload) => None,
            ObjectChange::Health(Health::Unready { reason: Some(Reason::NodesDown(_)), .. }) => None,
            ObjectChange::Health(_) => self.denial(finding),
            ObjectChange::Field(change) if change.is_about(Attribute::Count) => None,
            ObjectChange::Field(change) => self.upgrade(change).or_else(|| self.rollback(finding)),
        }
    }

    /// The rollback that gave a release its present chart.
    fn rollback(&self, change: &Finding) -> Option<FindingId> {
        let health = self.case.object(change.object.as_ref()?)?.health.as_ref()?;
        self.by_key.get(&change.key).copied().filter(|_| matches!(health, Health::RolledBack { .. }))
    }

    /// The change of Kubernetes' version, if this is its image or its kubelet.
    fn upgrade(&self, FieldChange { field, new, .. }: &FieldChange) -> Option<FindingId> {
        let version = self.case.found.version?;
        let is_its_own = match field.attribute()? {
            Attribute::Images => new.members().any(|image| Image::parse(image).short_version() == version),
            Attribute::Kubelet => true,
            _ => false,
        };
        self.by_kind.get(&Kind::Version).copied().filter(|_| is_its_own)
    }
}
