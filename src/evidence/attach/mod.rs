//! Adds audit logs and dumps to a run. `facts` reads a text and separates it into a log and
//! attachments, `final_state` joins what the audit log and the dumps say, and `clock` aligns their times.
//! `foreign` rejects the files of another cluster.

pub(crate) mod attachment;
mod clock;
mod denied;
pub(crate) mod facts;
mod final_state;
mod foreign;

use std::mem;
use std::time::Duration;

use itertools::Itertools;

use self::attachment::Attachment;
use self::final_state::FinalState;
use super::audit::milestones;
use super::audit::position::Timeframe;
use super::audit::replay::Replay;
use super::audit::summary::AuditSummary;
use super::hash::hash;
use super::objects::settle;
use crate::model::{Datastore, Evidence, Health, Kind, Run, words};

/// A group can be announced this long after the request that made its CRD.
const AUDIT_LAG: Duration = Duration::from_secs(5);

/// Completes a log's run, or makes one without a log. Copies among the attachments count once.
pub(crate) fn attach(log: Option<Run>, attachments: &[Attachment], window: Option<Duration>) -> Run {
    let has_log = log.is_some();
    let mut run = log.unwrap_or_default();
    if attachments.is_empty() {
        return run;
    }
    let attachments = foreign::reject(has_log.then_some(&run), attachments);
    let attachments = attachments.iter().sorted_by_key(|it| &it.location).collect_vec();
    let names_files = has_log || !attachments.iter().map(|it| &it.location).all_equal();
    let files =
        attachments.iter().map(|it| names_files.then(|| it.location.to_string().into())).collect_vec();

    let audit = merged_audit_logs(&attachments);
    let zero = clock::zero(&mut run, &audit);
    let until = audit
        .first
        .and(window)
        .and_then(|window| zero.checked_add(window).ok())
        .unwrap_or(jiff::Timestamp::MAX);
    let frame = Timeframe { zero, until, files };
    let ends_early = audit.last.is_some_and(|last| goes_on_after(&run, frame.at(last)));
    let replay = Replay { audit: &audit, frame: &frame, ends_early };
    if !has_log {
        fill_in_from_audit(&mut run, &replay);
    }

    // Where another file of its kind was collected, the run lacks only what that one does not show.
    let has_sibling = |file: &Attachment| {
        attachments.iter().any(|other| other.evidence() == file.evidence() && other.has_content())
    };
    let damaged = attachments.iter().filter(|it| !(it.is_not_collected() && has_sibling(it)));
    run.sources.damage = damaged.filter_map(|it| it.damage()).collect();
    let final_state = FinalState::new(&replay, &attachments, &run.sources.damage);
    if !has_log {
        // An audit log without bodies does not show that a service is headless, but a dump does.
        let headless = final_state.headless_services();
        run.milestones.retain(|it| it.kind != Kind::Service || !headless.contains(&it.subject));
    }
    run.denials = replay.denials(&final_state.gone);
    let logged_flags = mem::take(&mut run.objects);
    run.sources.coverage = mem::take(&mut run.sources.coverage).union(final_state.coverage.clone());
    run.objects = settle::objects(&final_state.store, &run.denials, &run.sources.coverage);
    run.settings = settle::settings(&final_state.store, |id| replay.writer(id));
    // The pod has only the flags that were given, which are those that people want to read.
    if !run.objects.iter().any(|object| object.id.is_apiserver_flag()) {
        run.objects.extend(logged_flags);
        run.objects.sort_by(|a, b| a.id.cmp(&b.id));
    }
    run.deletions = final_state.deletions(&run, &frame);
    denied::add_problems(&mut run);
    let dumped = (0..).zip(&attachments).filter_map(|(file, it)| Some((file, &it.dump()?.moments)));
    super::moments::add_startups(&mut run, &audit.moments, dumped, &frame, &final_state.store);

    run.notes.extend(attachments.iter().filter_map(|it| Some(it.damage()?.to_string())));
    run.notes.extend(attachments.iter().filter_map(|it| it.dump()?.record.as_ref()?.note()));
    if ends_early {
        run.notes.push(
            "the audit log ends before the bring-up does, so it cannot show what is missing".to_owned(),
        );
    }
    run.sources.source_ends.extend(audit.last.map(|last| (Evidence::Audit, frame.at(last.min(until)))));
    if let Some(window) = window.filter(|_| attachments.iter().any(|it| it.last_activity() > Some(until))) {
        run.sources.cut_by_window = Some(window);
        run.notes.push(format!(
            "the window of {} leaves out the objects that were made or deleted later; the others are judged by their last state",
            words::time(window)
        ));
    }
    run.evidence
        .extend(attachments.iter().filter(|it| it.has_content()).map(|it| it.evidence()).sorted().dedup());
    run.sources.fingerprint = attachments
        .iter()
        .map(|it| it.fingerprint())
        .unique()
        .fold(run.sources.fingerprint, u64::wrapping_add);
    // A dump that was edited by hand keeps its versions.
    let states = run.all_objects().map(|object| (&object.fields, object.health == Some(Health::Ready)));
    run.sources.fingerprint = states.map(hash).fold(run.sources.fingerprint, u64::wrapping_add);
    run
}

/// Whether the log has a milestone that the audit log would have had, had it not ended.
fn goes_on_after(run: &Run, end: Duration) -> bool {
    run.milestones.iter().any(|milestone| milestone.kind.is_timed() && milestone.at > end + AUDIT_LAG)
}

/// Each position's file is its attachment's index.
fn merged_audit_logs(attachments: &[&Attachment]) -> AuditSummary {
    let mut merged = AuditSummary::default();
    for (file, attachment) in (0..).zip(attachments) {
        if let Some(mut audit) = attachment.audit().cloned() {
            audit.shift(file, 0);
            merged.merge(audit);
        }
    }
    merged
}

fn fill_in_from_audit(run: &mut Run, replay: &Replay<'_>) {
    run.milestones = milestones::all(replay);
    let version = run.milestones_of(Kind::Version).next().map(|version| version.subject.clone());
    run.version = version;
    run.from_start = replay.is_from_start();
    run.apiservers.datastore = if run.from_start { Datastore::Fresh } else { Datastore::Unknown };
    run.end = replay.audit.last.map(|last| replay.frame.at(last.min(replay.frame.until))).unwrap_or_default();
}
