//! The list of commands. Each command's arguments are in its file in `commands/`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum, ValueHint};

use super::commands::accept::AcceptArgs;
use super::commands::check::CheckArgs;
use super::commands::collect::CollectArgs;
use super::commands::diff::DiffArgs;
use super::commands::explain::ExplainArgs;
use super::commands::fleet::FleetArgs;
use super::commands::learn::LearnArgs;
use super::commands::notes::NotesArgs;
use super::commands::parse::ParseArgs;
use super::commands::trend::TrendArgs;
use super::commands::waive::WaiveArgs;

/// Compares a Kubernetes bring-up with a golden one, from apiserver logs, audit logs and object dumps
#[derive(Debug, Parser)]
#[command(
    name = "bootdiff",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  bootdiff check apiserver.log                   against stock Kubernetes
  bootdiff learn good-*.log -o golden.yaml       learn from healthy runs
  bootdiff check -b golden.yaml tonight.log      gate a new bring-up
  bootdiff diff before.log after.log             see what a change did
  bootdiff notes before.log after.log            write release notes
  bootdiff trend nights/                         find when a slowdown began
  bootdiff fleet clusters/                       name the odd clusters

Exit status: 0 passed, 1 deviations, 2 could not do the job."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The number of threads to read with [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", help_heading = "General")]
    pub jobs: Option<NonZeroUsize>,
    /// List skipped files, and every item of every row
    #[arg(short, long, global = true, help_heading = "General")]
    pub verbose: bool,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Save a cluster's objects, version and apiserver logs as a run, without its credentials
    #[command(after_help = "\
Examples:
  bootdiff collect tonight/
  bootdiff collect clusters/staging/ --kubeconfig staging.conf --context admin")]
    Collect(CollectArgs),
    /// Print each run's milestones, problems and slow requests
    #[command(after_help = "\
Examples:
  bootdiff parse apiserver.log
  bootdiff parse --format json kind-logs.tar.gz
  kubectl -n kube-system logs kube-apiserver-cp-1 | bootdiff parse -")]
    Parse(ParseArgs),
    /// Write a baseline from healthy runs
    #[command(after_help = "\
Examples:
  bootdiff learn monday.log tuesday.log wednesday.log -o golden.yaml
  bootdiff learn --merge=each cluster-a/ cluster-b/ --window 20m -o ha.yaml
  bootdiff learn storage-runs/ --extends core.yaml -o storage.yaml
  bootdiff learn --update golden.yaml last-week/")]
    Learn(LearnArgs),
    /// Compare each run with a baseline, and list its deviations
    #[command(after_help = "\
Examples:
  bootdiff check apiserver.log
  bootdiff check -b golden.yaml tonight.log --report junit=bootdiff.xml
  bootdiff check -b golden.yaml --scope restart fleet/
  bootdiff check -b baselines/ fleet/
  bootdiff check -b golden.yaml --follow --new-start --timeout 15m /var/log/pods")]
    Check(CheckArgs),
    /// Show why a bring-up took as long as it did, or what happened to one object
    #[command(after_help = "\
Examples:
  bootdiff explain tonight/
  bootdiff explain -b golden.yaml tonight/ argocd/argocd-redis
  bootdiff explain --format json support-bundle.tar.gz")]
    Explain(ExplainArgs),
    /// Change a baseline to accept the deviations of some runs
    #[command(after_help = "\
Examples:
  bootdiff accept -b golden.yaml tonight.log --dry-run
  bootdiff accept -b golden.yaml tonight.log --only 'monitoring/*' --optional
  bootdiff accept -b storage.yaml --into core.yaml upgraded.log")]
    Accept(AcceptArgs),
    /// Tolerate one row of a report, with a reason
    #[command(after_help = "\
Examples:
  bootdiff waive -b golden.yaml tonight/ changed:workload:shop/web --reason 'scaled down for the move'
  bootdiff waive -b golden.yaml tonight/ missing:service:shop/db --reason 'moving to RDS' --until 2030-01-31")]
    Waive(WaiveArgs),
    /// Compare two logs, folders or archives of runs, or baselines
    #[command(after_help = "\
Examples:
  bootdiff diff before.log after.log
  bootdiff diff main-runs/ branch.log --format markdown
  bootdiff diff old.yaml new.yaml --unified")]
    Diff(DiffArgs),
    /// Write release notes on what changed between two runs or baselines
    #[command(after_help = "\
Examples:
  bootdiff notes v41.log v42.log --title 'Platform 42'
  bootdiff notes v41.yaml v42.yaml --title 'Platform 42' --prepend CHANGELOG.md")]
    Notes(NotesArgs),
    /// Find when slowdowns, flaky behaviour and other changes began in a series of runs
    #[command(after_help = "\
Examples:
  bootdiff trend nights/
  bootdiff trend -b golden.yaml nights/ --report html=trend.html")]
    Trend(TrendArgs),
    /// Group similar clusters and name those that differ, with no baseline
    #[command(after_help = "\
Examples:
  bootdiff fleet clusters/
  bootdiff fleet --merge=each clusters/*/ --report html=fleet.html
  bootdiff fleet clusters/ -o baselines/")]
    Fleet(FleetArgs),
    /// Print a shell's completion script
    #[command(
        after_help = "Examples:\n  bootdiff completions bash > ~/.local/share/bash-completion/completions/bootdiff"
    )]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for each command into a folder
    #[command(after_help = "Examples:\n  bootdiff man | man -l -\n  bootdiff man ~/.local/share/man/man1")]
    Man {
        /// Where to write the pages
        #[arg(value_hint = ValueHint::DirPath)]
        folder: Option<PathBuf>,
    },
    /// Print the JSON Schema of the baseline or of a JSON report
    #[command(after_help = "Examples:\n  bootdiff schema baseline > baseline.schema.json")]
    Schema {
        /// The format to describe
        #[arg(value_name = "OF")]
        name: SchemaName,
    },
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum SchemaName {
    /// The baseline's YAML
    Baseline,
    /// What check, diff and fleet print
    Report,
    /// What parse prints
    Parse,
    /// What notes prints
    Notes,
    /// What trend prints
    Trend,
    /// What explain prints
    Explain,
}
