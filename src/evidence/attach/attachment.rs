//! One audit log or dump, before it is known which run it belongs to.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use crate::evidence::audit::replay;
use crate::evidence::audit::summary::AuditSummary;
use crate::evidence::hash::hash;
use crate::evidence::objects::dump::Dump;
use crate::evidence::objects::read::snapshot::State;
use crate::input::{Flaw, Location, Origin};
use crate::model::{Damage, Evidence, ObjectId, ObjectKind, WallClock};

#[derive(Debug, Clone)]
pub(crate) struct Attachment {
    pub location: Location,
    pub origin: Origin,
    content: Content,
}

#[derive(Debug, Clone)]
enum Content {
    Audit(Arc<AuditSummary>),
    Dump(Arc<Dump>),
    Unreadable(Evidence, String),
    /// The command that should have written it failed, so nothing in it is lost.
    NotCollected(Evidence, &'static str),
}

/// The creation of a service, as one source shows it.
pub(crate) struct CreatedService {
    pub at: WallClock,
    /// Empty where the source does not show them.
    pub addresses: Vec<String>,
    /// The source shows a later creation too.
    pub was_recreated: bool,
}

/// What tells an object from one of the same name in another cluster.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Creation {
    pub at: Option<Timestamp>,
    /// Clusters that are started together create many objects in the same second, but never with one uid.
    pub uid: Option<u64>,
}

impl Attachment {
    pub(super) fn from_audit(location: &Location, origin: &Origin, audit: AuditSummary) -> Option<Self> {
        let has_any = audit.first.is_some() || audit.flaw().is_some();
        has_any.then(|| Self::new(location, origin, Content::Audit(audit.into())))
    }

    pub(super) fn from_dump(location: &Location, origin: &Origin, dump: Dump) -> Option<Self> {
        (!dump.is_empty()).then(|| Self::new(location, origin, Content::Dump(dump.into())))
    }

    /// Content that is over the limit is dropped at once, since judging it would take several times its memory.
    fn new(location: &Location, origin: &Origin, content: Content) -> Self {
        let mut whole = Self { location: location.clone(), origin: origin.clone(), content };
        if let Some((Flaw::TooMany, line)) = whole.flaw() {
            whole.content = Content::Unreadable(whole.evidence(), explained((Flaw::TooMany, line)));
        }
        whole
    }

    /// A file that is known to be such evidence, and could not be read.
    pub fn damaged(location: Location, evidence: Evidence, cause: String) -> Self {
        Self { location, origin: Origin::default(), content: Content::Unreadable(evidence, cause) }
    }

    /// A file that is named as such evidence, and holds none.
    pub fn not_collected(location: Location, evidence: Evidence, cause: &'static str) -> Self {
        Self { location, origin: Origin::default(), content: Content::NotCollected(evidence, cause) }
    }

    pub(super) fn is_not_collected(&self) -> bool {
        matches!(self.content, Content::NotCollected(..))
    }

    pub fn evidence(&self) -> Evidence {
        match self.content {
            Content::Audit(_) => Evidence::Audit,
            Content::Dump(_) => Evidence::Objects,
            Content::Unreadable(evidence, _) | Content::NotCollected(evidence, _) => evidence,
        }
    }

    /// An audit log's first and last time.
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        self.audit().and_then(|audit| Some((audit.first?.time, audit.last?)))
    }

    /// A hash of each object's name, and when it was made. Two clusters made the same ones at other times.
    pub fn creations(&self) -> Vec<(u64, Creation)> {
        match &self.content {
            Content::Audit(audit) => audit
                .creation_times()
                .map(|(id, time)| (hash(id), Creation { at: Some(time), uid: None }))
                .collect(),
            Content::Dump(dump) => dump
                .objects
                .iter()
                .map(|(id, it)| (hash(id), Creation { at: it.snapshot.created, uid: it.snapshot.uid }))
                .collect(),
            Content::Unreadable(..) | Content::NotCollected(..) => Vec::new(),
        }
    }

    /// The services whose creation it dates, by name.
    pub(super) fn services(&self) -> BTreeMap<String, CreatedService> {
        let dumped = self
            .dump()
            .into_iter()
            .flat_map(|dump| &dump.objects)
            .filter_map(|(id, it)| Some((id, it.snapshot.created?, Some(&it.snapshot.state), false)));
        let audited = self.audit().into_iter().flat_map(replay::creations);
        let services = dumped.chain(audited).filter(|(id, ..)| id.kind == ObjectKind::Service);
        let service = |(id, created, state, was_recreated): (&ObjectId, _, Option<&State>, bool)| {
            let addresses = match state {
                Some(State::Service { cluster_ips }) if !was_recreated => {
                    cluster_ips.iter().filter(|ip| !ip.is_empty()).cloned().collect()
                }
                _ => Vec::new(),
            };
            (id.path(), CreatedService { at: WallClock::utc(created), addresses, was_recreated })
        };
        services.map(service).collect()
    }

    /// When its cluster was created, if it has `kube-system`, which nobody can delete.
    pub(super) fn cluster_created(&self) -> Option<Timestamp> {
        let namespace = hash(ObjectId::new(ObjectKind::Namespace, "", "kube-system"));
        self.creations().into_iter().find(|(id, _)| *id == namespace)?.1.at
    }

    /// The time of an audit log's last event, or of the creation of a dump's newest object.
    pub(super) fn last_activity(&self) -> Option<Timestamp> {
        self.span()
            .map(|(_, last)| last)
            .or_else(|| self.creations().into_iter().filter_map(|(_, it)| it.at).max())
    }

    pub(super) fn audit(&self) -> Option<&AuditSummary> {
        if let Content::Audit(audit) = &self.content { Some(audit) } else { None }
    }

    pub fn dump(&self) -> Option<&Dump> {
        if let Content::Dump(dump) = &self.content { Some(dump) } else { None }
    }

    /// Whether any of it could be read.
    pub fn has_content(&self) -> bool {
        self.span().is_some()
            || self.dump().is_some_and(|dump| !dump.objects.is_empty() || !dump.answers.is_empty())
    }

    fn flaw(&self) -> Option<(Flaw, Option<u64>)> {
        match &self.content {
            Content::Audit(audit) => audit.flaw(),
            Content::Dump(dump) => dump.flaw.map(|(flaw, line)| (flaw, Some(line))),
            Content::Unreadable(..) | Content::NotCollected(..) => None,
        }
    }

    pub fn damage(&self) -> Option<Damage> {
        let cause = match &self.content {
            Content::Unreadable(_, cause) => cause.clone(),
            Content::NotCollected(_, cause) => (*cause).to_owned(),
            _ => explained(self.flaw()?),
        };
        Some(Damage { evidence: self.evidence(), file: self.location.to_string(), cause })
    }

    /// A hash that is equal for copies of one file.
    pub(super) fn fingerprint(&self) -> u64 {
        match &self.content {
            Content::Audit(_) => hash(self.span()),
            Content::Dump(dump) => dump
                .objects
                .iter()
                .fold(0, |sum, (id, it)| hash((sum, id, it.snapshot.version, it.snapshot.created))),
            Content::Unreadable(..) | Content::NotCollected(..) => hash(&self.location),
        }
    }
}

fn explained((flaw, line): (Flaw, Option<u64>)) -> String {
    let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
    let remedy =
        if matches!(flaw, Flaw::CutShort | Flaw::Invalid) { "fetch it again" } else { "leave that out" };
    format!("{flaw}{place}; {remedy}")
}
