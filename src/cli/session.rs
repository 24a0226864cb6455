//! What every command needs: printing, reading runs with a progress bar, and writing files safely.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

use super::files::{Existing, Inputs};
use super::options::{InputArgs, ReadArgs, ReportArgs};
use super::{Exit, files, progress};
use crate::baseline::Baseline;
use crate::error::Error;
use crate::evidence::{Gathered, ReadOptions, gather};
use crate::input::describe;
use crate::model::{Run, words};
use crate::render::{Format, Render, Style, plain, without_workflow_commands};

pub(super) struct Session {
    pub style: Style,
    inputs: Mutex<Inputs>,
}

impl Session {
    pub fn new(verbose: bool) -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let terminal = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        let width = variable("COLUMNS")
            .and_then(|columns| columns.parse().ok())
            .filter(|&columns| columns > 0)
            .or(terminal);
        let colour = io::stdout().is_terminal()
            && variable("NO_COLOR").is_none()
            && variable("TERM").is_none_or(|term| term != "dumb");
        Self { style: Style { width, colour, verbose }, inputs: Mutex::default() }
    }

    pub fn print(&self, text: &str) -> Result<(), Error> {
        self.print_as_is(&without_workflow_commands(text))
    }

    fn print_as_is(&self, text: &str) -> Result<(), Error> {
        files::send(io::stdout(), text).map_err(|error| files::error(Path::new("stdout"), describe(&error)))
    }

    pub fn tell(&self, line: &str) {
        _ = writeln!(io::stderr(), "{}", without_workflow_commands(&plain(line)));
    }

    pub fn complain(&self, message: &str) {
        self.tell(&format!("bootdiff: {message}"));
    }

    pub fn fail(&self, errors: &[Error]) -> Exit {
        for error in errors {
            self.complain(&error.to_string());
            let Error::Mixed { groups, .. } = error else { continue };
            for (number, paths) in (1..).zip(groups) {
                self.tell(&format!(
                    "  bootdiff learn {} -o group-{number}.yaml",
                    paths.iter().map(|path| words::shell_path(path)).join(" ")
                ));
            }
        }
        Exit::Error
    }

    pub fn read<T: Send>(
        &self,
        paths: &[impl AsRef<Path> + Sync],
        options: ReadOptions,
        use_run: impl Fn(Run) -> T + Sync,
    ) -> Gathered<T> {
        let gathered = progress::with_spinner(|bytes| gather(paths, options, bytes, use_run));
        self.inputs().add(paths);
        self.print_notices(&gathered);
        gathered
    }

    /// Prints notices about the files that were skipped, or read as separate runs.
    pub fn print_notices<T>(&self, gathered: &Gathered<T>) {
        const FEW: usize = 5;
        self.inputs().mark_unrelated(&gathered.skipped);
        let most = if self.style.verbose { usize::MAX } else { FEW };
        gathered.notices.iter().take(most).for_each(|notice| self.complain(notice));
        if gathered.notices.len() > most {
            self.complain(&format!("and {} more like these, which -v lists", gathered.notices.len() - most));
        }
        for skipped in gathered.skipped.iter().filter(|_| self.style.verbose) {
            self.complain(&format!("skipped {}: {}", skipped.location, skipped.why()));
        }
    }

    /// Reads every run within the baseline's window, hides what its `redact` patterns match, and fails if an input
    /// cannot be read. The last error is returned, and any earlier ones are printed.
    pub fn read_for(
        &self,
        baseline: Option<&Baseline>,
        paths: &[impl AsRef<Path> + Sync],
        reading: &ReadArgs,
    ) -> Result<Vec<Run>, Error> {
        let Gathered { runs, mut errors, .. } =
            self.read(paths, reading.options(baseline), |run| redacted(run, baseline));
        let last = errors.pop();
        self.fail(&errors);
        last.map_or(Ok(runs), Err)
    }

    /// Like [`read_for`](Self::read_for), for `fleet` and `trend`, which go on without the inputs that cannot be
    /// read. Both hold hundreds of runs and compare CRD schemas only by digest, so the schemas' text is dropped.
    pub fn read_series(&self, baseline: Option<&Baseline>, logs: &InputArgs) -> Gathered<Run> {
        self.read(&logs.paths, logs.reading.options(baseline), |mut run| {
            run.objects.iter_mut().for_each(|object| object.schemas.clear());
            redacted(run, baseline)
        })
    }

    /// Prints a note on each damaged file, for commands whose report has no place for that.
    pub fn note_damage(&self, runs: &[Run]) {
        for damage in runs.iter().flat_map(|run| &run.sources.damage).unique() {
            self.tell(&format!("Note: {damage}."));
        }
    }

    /// The inputs that no output may overwrite. `read` adds the paths that it is given.
    pub fn inputs(&self) -> MutexGuard<'_, Inputs> {
        self.inputs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self, path: &Path, text: &str, existing: Existing) -> Result<(), Error> {
        files::write(path, text, existing, &self.inputs())
    }

    /// Refuses, before any work is done, a report that would overwrite an input or another report.
    pub fn check_report_paths(
        &self,
        reports: &ReportArgs,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Error> {
        let outputs = reports.files.iter().map(|(_, path)| path.as_path()).collect_vec();
        self.inputs().add(inputs);
        outputs.iter().try_for_each(|output| self.inputs().ensure_not_an_argument(output))?;
        files::ensure_distinct(&outputs)
    }

    /// Prints a report, and writes it to each of its files.
    pub fn publish(&self, report: &impl Render, reports: &ReportArgs) -> Result<(), Error> {
        let render = |format, style| match format {
            Format::Github => report.render(format, style),
            _ => without_workflow_commands(&report.render(format, style)),
        };
        self.print_as_is(&render(reports.format, self.style))?;
        let style = Style { verbose: self.style.verbose, ..Style::default() };
        let write = |(format, path): &(Format, PathBuf)| {
            self.write(path, &render(*format, style), Existing::Replaced)
        };
        reports.files.iter().try_for_each(write)
    }
}

fn redacted(mut run: Run, baseline: Option<&Baseline>) -> Run {
    if let Some(redactor) = baseline.and_then(Baseline::redactor) {
        redactor.hide_in_run(&mut run);
    }
    run
}
