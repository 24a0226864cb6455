//! Recognises a dump or an audit log of another cluster, such as one that an earlier job left behind.
//!
//! Two clusters have the same services, but create them at other times and give them other addresses.
//! A file is compared with `KnownCreations`: what the run's log, or its audit log, saw being created.

use std::collections::BTreeMap;
use std::iter;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::attachment::{Attachment, CreatedService};
use crate::model::{Kind, Run, WallClock, words};

/// The apiserver creates this service when it first starts on an empty etcd.
const FIRST_SERVICE: &str = "default/kubernetes";
/// Two sources date one creation up to this far apart, since admission webhooks run in between.
const SAME_CREATION: SignedDuration = SignedDuration::from_secs(15);
/// A cluster's first objects are all created within this time, even if its first start fails.
const CLUSTER_CREATION: SignedDuration = SignedDuration::from_mins(10);

/// Takes the content out of each file that is another cluster's, and leaves the reason as its damage.
pub(super) fn reject(log: Option<&Run>, attachments: &[Attachment]) -> Vec<Attachment> {
    let mut references = Vec::from_iter(log.map(KnownCreations::from_log));
    let (mut checked, mut rejected) = (Vec::new(), Vec::new());
    // Audit logs come first, because the dumps are compared with them too.
    for file in attachments.iter().sorted_by_key(|file| (file.evidence(), &file.location)) {
        let services = file.services();
        let is_audit = file.audit().is_some();
        let mut applicable = references.iter().filter(|it| !is_audit || it.source == KnownCreations::LOG);
        let contradiction = applicable.find_map(|reference| reference.contradiction(file, &services));
        // A damaged file is an error already, and is named for what is wrong with it.
        match contradiction.filter(|_| file.damage().is_none()) {
            Some(reason) => rejected.push((file, reason)),
            None => {
                if is_audit && services.contains_key(FIRST_SERVICE) {
                    references.push(KnownCreations::from_audit_log(services));
                }
                checked.push(file.clone());
            }
        }
    }
    // A bundle has a file for each object, and one error is enough for all of them.
    for files in rejected.chunk_by(|(a, _), (b, _)| a.evidence() == b.evidence()) {
        let (first, reason) = &files[0];
        let others = match files.len() - 1 {
            0 => String::new(),
            count => format!(", like {} of this run", words::count(count, "other file")),
        };
        let cause = format!("it is from another cluster{others}: {reason}; collect it again, or remove it");
        checked.push(Attachment::damaged(first.location.clone(), first.evidence(), cause));
    }
    checked
}

/// The services that one source saw being created, by name.
struct KnownCreations {
    source: &'static str,
    services: BTreeMap<String, CreatedService>,
    /// When the cluster was created, if the source shows that.
    created: Option<WallClock>,
}

impl KnownCreations {
    const LOG: &str = "the log";

    fn from_log(run: &Run) -> Self {
        let services = run.milestones_of(Kind::Service).filter_map(|service| {
            let created = CreatedService {
                at: run.clock_at(service.at)?,
                addresses: service.values().to_vec(),
                was_recreated: service.count > 1,
            };
            Some((service.subject.clone(), created))
        });
        Self::new(Self::LOG, services.collect())
    }

    fn from_audit_log(services: BTreeMap<String, CreatedService>) -> Self {
        Self::new("the audit log", services)
    }

    fn new(source: &'static str, services: BTreeMap<String, CreatedService>) -> Self {
        let created = services.get(FIRST_SERVICE).filter(|it| !it.was_recreated).map(|it| it.at);
        Self { source, services, created }
    }

    /// Why the file cannot be this cluster's. A log with no time zone must disagree with it in every zone.
    fn contradiction(
        &self,
        file: &Attachment,
        services: &BTreeMap<String, CreatedService>,
    ) -> Option<String> {
        let has_zone = self.services.values().next()?.at.instant().is_some();
        let other_zones = (-12 * 4..=14 * 4).map(|quarters| SignedDuration::from_mins(15 * quarters));
        let zones = iter::once(SignedDuration::ZERO).chain(other_zones.filter(|_| !has_zone));
        let (created, newest) = (file.cluster_created(), file.last_activity());
        let reasons = zones.map(|zone| {
            let (agreeing, conflicts) = self.compare_services(services, zone);
            if conflicts.len() > agreeing.max(1) || (agreeing == 0 && conflicts.contains(&FIRST_SERVICE)) {
                let name = conflicts.iter().find(|&&name| name == FIRST_SERVICE).unwrap_or(&conflicts[0]);
                return Some(self.describe(name, &services[*name]));
            }
            self.creation_conflict(created, newest, zone).filter(|_| agreeing == 0)
        });
        reasons.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    /// How many services both saw as one creation, and those that no re-creation explains.
    fn compare_services<'a>(
        &self,
        services: &'a BTreeMap<String, CreatedService>,
        zone: SignedDuration,
    ) -> (usize, Vec<&'a str>) {
        let (mut agreeing, mut conflicts) = (0, Vec::new());
        for (name, theirs) in services {
            let Some(ours) = self.services.get(name) else { continue };
            let later_by = theirs.at.since(ours.at) + zone;
            let is_same_address = ours.addresses.is_empty()
                || theirs.addresses.is_empty()
                || ours.addresses.iter().any(|address| theirs.addresses.contains(address));
            let may_be_recreated = match name.as_str() {
                FIRST_SERVICE => ours.was_recreated,
                _ => ours.was_recreated || theirs.was_recreated || later_by > SAME_CREATION,
            };
            if later_by.abs() <= SAME_CREATION && is_same_address {
                agreeing += 1;
            } else if !may_be_recreated {
                conflicts.push(name.as_str());
            }
        }
        (agreeing, conflicts)
    }

    /// For a file without services: its cluster was created at another time, or it is older than this one.
    fn creation_conflict(
        &self,
        created: Option<Timestamp>,
        newest: Option<Timestamp>,
        zone: SignedDuration,
    ) -> Option<String> {
        let (source, ours) = (self.source, self.created?);
        let later_by = |theirs: &WallClock| theirs.since(ours) + zone;
        if let Some(theirs) = created.map(WallClock::utc).filter(|it| later_by(it).abs() > CLUSTER_CREATION) {
            return Some(format!(
                "its cluster was created on {theirs} UTC, and the one in {source} on {ours}"
            ));
        }
        let theirs = newest.map(WallClock::utc).filter(|it| later_by(it) < -CLUSTER_CREATION)?;
        Some(format!("it has nothing after {theirs} UTC, and the cluster in {source} was created on {ours}"))
    }

    fn describe(&self, name: &str, theirs: &CreatedService) -> String {
        let ours = &self.services[name];
        let address = |service: &CreatedService| match service.addresses.first() {
            Some(address) if ours.addresses != theirs.addresses => format!(" with address {address}"),
            _ => String::new(),
        };
        format!(
            "its service {name} was created on {} UTC{}, but in {} on {}{}",
            theirs.at,
            address(theirs),
            self.source,
            ours.at,
            address(ours)
        )
    }
}
