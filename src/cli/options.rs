//! The options that several commands share, and their translation into the library's.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, Args, Command, ValueEnum};
use strum::{EnumMessage, VariantArray};

use crate::baseline::Baseline;
use crate::compare::CompareOptions;
use crate::evidence::{Merge, ReadOptions};
use crate::input::Exclusion;
use crate::model::{Evidence, EvidenceSet, Scope, Severity, parse_duration};
use crate::render::Format;

/// Parses one of these variants by its name, with its doc comment as help.
pub(super) fn one_of<T>(choices: &'static [T]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + Into<&'static str> + std::str::FromStr<Err = strum::ParseError> + EnumMessage,
{
    let value = |choice: &T| {
        PossibleValue::new((*choice).into())
            .help(choice.get_documentation().map(|help| help.trim_end_matches('.')))
    };
    PossibleValuesParser::new(choices.iter().map(value)).try_map(|name| name.parse())
}

/// Parses a baseline's path. An empty BOOTDIFF_BASELINE is probably a CI variable that was never set, so it is an
/// error and does not select the stock baseline.
#[derive(Clone)]
pub(super) struct BaselinePathParser;

impl TypedValueParser for BaselinePathParser {
    type Value = PathBuf;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<PathBuf, clap::Error> {
        PathBufValueParser::new().parse_ref(command, arg, value)
    }

    fn parse_ref_(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
        source: ValueSource,
    ) -> Result<PathBuf, clap::Error> {
        if source == ValueSource::EnvVariable && value.is_empty() {
            let message =
                "BOOTDIFF_BASELINE is empty; set it to a baseline, or unset it to use the stock one";
            return Err(command.clone().error(ErrorKind::InvalidValue, message));
        }
        self.parse_ref(command, arg, value)
    }
}

#[derive(Debug, Args)]
pub(super) struct InputArgs {
    /// Logs, audit logs and dumps in any form, folders or archives of them, or - for standard input
    #[arg(required = true, value_name = "LOG")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: ReadArgs,
}

#[derive(Debug, Args)]
pub(super) struct ReadArgs {
    /// Treat apiservers as members of one cluster: all of them, or those under each argument [default: those that
    /// list each other as peers or share a dump]
    #[arg(long, value_parser = one_of(&[Merge::All, Merge::Each]), num_args = 0..=1, require_equals = true, default_missing_value = "all", value_name = "HOW")]
    pub merge: Option<Merge>,
    /// Ignore what happens later than this after a run's first record, as in 20m
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    pub window: Option<Duration>,
    /// Leave out the files and folders that match, also in archives, as in 'coverage*'; repeatable
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<Exclusion>,
    /// Read only these kinds of source, and check only what they can show [default: all]
    #[arg(long, value_parser = one_of(Evidence::VARIANTS), value_delimiter = ',', value_name = "KINDS")]
    pub evidence: Vec<Evidence>,
}

impl ReadArgs {
    /// The flag's window overrides the baseline's.
    pub fn options(&self, baseline: Option<&Baseline>) -> ReadOptions {
        let merge = self.merge.unwrap_or_default();
        let evidence = if self.evidence.is_empty() {
            EvidenceSet::default()
        } else {
            self.evidence.iter().copied().collect()
        };
        // `ReadOptions` is `Copy`, so it needs a static slice. The few globs are used until the process ends.
        let exclusions = self.exclude.clone().leak();
        ReadOptions {
            merge,
            evidence,
            exclusions,
            window: self.window.or_else(|| baseline?.window()),
            ..ReadOptions::default()
        }
    }
}

#[derive(Debug, Args)]
pub(super) struct ScopeArgs {
    /// How much of a bring-up to judge
    #[arg(long, value_parser = one_of(Scope::VARIANTS), default_value = "full")]
    pub scope: Scope,
}

impl ScopeArgs {
    pub fn options(&self) -> CompareOptions {
        CompareOptions { scope: self.scope, ..CompareOptions::default() }
    }
}

#[derive(Debug, Args)]
pub(super) struct ReportArgs {
    /// How to print the report
    #[arg(long, value_parser = one_of(Format::VARIANTS), default_value = "table")]
    pub format: Format,
    /// Also write the report to a file, as in junit=bootdiff.xml; repeatable
    #[arg(long = "report", value_parser = report_file, value_name = "FORMAT=FILE")]
    pub files: Vec<(Format, PathBuf)>,
}

fn report_file(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let parsed = parts.and_then(|(format, file)| Some((format.parse().ok()?, file.into())));
    parsed.ok_or_else(|| {
        "write FORMAT=FILE, where FORMAT is table, json, markdown, junit, github or html".to_owned()
    })
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum FailOn {
    Error,
    Warning,
    Never,
}

impl FailOn {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Error => Some(Severity::Error),
            Self::Warning => Some(Severity::Warning),
            Self::Never => None,
        }
    }
}
