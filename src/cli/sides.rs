//! The two sides that `diff` and `notes` compare.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Session;
use super::options::{ReadArgs, ScopeArgs};
use crate::baseline::{BaselineFile, looks_like_baseline};
use crate::error::Error;
use crate::fitness::{Purpose, ensure_fit};
use crate::learn::scope_to_learn;
use crate::series::Side;

#[derive(Debug, Args)]
pub(super) struct SideArgs {
    /// The old side: a log, a folder or archive of runs, or a baseline
    pub old: PathBuf,
    /// The new side, in any of the same forms
    pub new: PathBuf,
    #[command(flatten)]
    pub reading: ReadArgs,
    #[command(flatten)]
    pub judging: ScopeArgs,
}

/// Reads both sides. The old side is refused if its runs are unfit to compare with.
pub(super) fn read(session: &Session, sides: &SideArgs) -> Result<[Side; 2], Error> {
    session.inputs().add([&sides.old, &sides.new]);
    let file = |path: &Path| looks_like_baseline(path).then(|| BaselineFile::read(path)).transpose();
    let (old, new) = (file(&sides.old)?, file(&sides.new)?);
    session.inputs().add(old.iter().chain(&new).flat_map(BaselineFile::paths));
    let given = old.as_ref().or(new.as_ref()).map(|file| &file.baseline);
    let side = |path: &Path, file: Option<&BaselineFile>| {
        let name = path.to_string_lossy().into_owned();
        let Some(file) = file else {
            return Ok(Side::Runs {
                name,
                runs: session.read_for(given, &[path.to_owned()], &sides.reading)?,
            });
        };
        Ok::<_, Error>(Side::Baseline { name, baseline: file.baseline.clone() })
    };
    let (old, new) = (side(&sides.old, old.as_ref())?, side(&sides.new, new.as_ref())?);
    let scope = scope_to_learn(old.runs(), sides.judging.options().scope);
    old.runs().iter().try_for_each(|run| ensure_fit(run, scope, Purpose::Reference, &[]))?;
    Ok([old, new])
}
