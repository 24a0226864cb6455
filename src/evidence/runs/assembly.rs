//! Makes one run of the logs, audit logs and dumps that belong together.

use std::time::Duration;

use itertools::Itertools;

use super::cluster;
use super::logs::history::LogHistory;
use super::options::ReadOptions;
use crate::error::Error;
use crate::evidence::attach::attach;
use crate::evidence::attach::attachment::Attachment;
use crate::evidence::hash::hash;
use crate::input::Location;
use crate::model::RunSources;
use crate::model::{Kind, Milestone, Place, Run};

/// Makes a run of some apiservers' logs, or of none, with the audit logs and dumps beside them.
pub(super) fn run(
    name: String,
    logs: Vec<LogHistory>,
    beside: &[Attachment],
    options: ReadOptions,
) -> Result<Run, Error> {
    if logs.is_empty() && !beside.iter().any(Attachment::has_content) {
        return Err(match beside.iter().find_map(Attachment::damage) {
            Some(damage) => Error::log(&damage.file, damage.cause),
            None => Error::log(&name, "it has the server's version, but no log, audit log or objects"),
        });
    }
    let files = logs.iter().flat_map(|log| &log.files).chain(beside.iter().map(|it| &it.location));
    let steps = files.flat_map(Location::steps).unique().filter(|step| name.contains(&**step));
    let name_steps = steps.map(String::from).collect();
    let from_logs = if logs.is_empty() { None } else { Some(cluster::run(logs, options.window)?) };
    let mut run = attach(from_logs, beside, options.window);
    add_recorded_version(&mut run, beside);
    let paths = beside.iter().map(|it| it.location.path().to_string_lossy().into_owned());
    run.sources.paths = run.sources.paths.into_iter().chain(paths).unique().collect();
    Ok(Run { name, sources: RunSources { name_steps, wanted: options.evidence, ..run.sources }, ..run })
}

/// Takes the version from a dump, unless the log or the audit log shows the version with which the cluster came
/// up.
fn add_recorded_version(run: &mut Run, beside: &[Attachment]) {
    let mut recorded = beside.iter().filter_map(|file| Some((file, file.dump()?.server_version.as_ref()?)));
    let (None, Some((file, (version, line)))) = (&run.version, recorded.next()) else { return };
    let place = Place { line: *line, file: Some(file.location.to_string().into()), ..Place::default() };
    run.milestones.insert(0, Milestone { place, ..Milestone::new(Kind::Version, version, Duration::ZERO) });
    run.version = Some(version.clone());
    run.sources.fingerprint = run.sources.fingerprint.wrapping_add(hash(version));
}
