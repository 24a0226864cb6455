//! Compares a Kubernetes bring-up with a golden one, from apiserver logs, audit logs and object dumps.
//!
//! [`read`] turns logs in any form into [`Run`]s, [`learn`] makes a [`Baseline`] of healthy runs, and
//! [`compare`] gives a [`Report`] of how other runs deviate from it. Runs and reports serialize to the
//! JSON that the command prints. Nothing here prints, writes or exits.
//!
//! ```
//! use bootdiff::{CompareOptions, DeviationType, LearnOptions, ReadOptions, Verdict};
//!
//! let golden = r#"
//! I0601 10:00:00.000000 1 server.go:150] Version: v1.34.3
//! I0601 10:00:01.000000 1 handler.go:285] Adding GroupVersion  v1 to ResourceManager
//! I0601 10:00:02.000000 1 secure_serving.go:211] Serving securely on [::]:6443
//! I0601 10:00:04.000000 1 alloc.go:328] "allocated clusterIPs" service="default/kubernetes" clusterIPs={"IPv4":"10.96.0.1"}
//! I0601 10:00:20.000000 1 handler.go:285] Adding GroupVersion cilium.io v2 to ResourceManager
//! "#;
//! let tonight = golden.replace("cilium.io v2", "cilium.io v3");
//!
//! let healthy = bootdiff::read_from("golden.log", golden.as_bytes(), ReadOptions::default())?;
//! let baseline = bootdiff::learn(&healthy, &LearnOptions::default())?.baseline;
//! let runs = bootdiff::read_from("tonight.log", tonight.as_bytes(), ReadOptions::default())?;
//! let report = bootdiff::compare(Some(&baseline), &runs, CompareOptions::default());
//!
//! assert_eq!(report.verdict(), Verdict::Fail);
//! let deviation = &report.runs[0].deviations[0];
//! assert_eq!(deviation.kind, DeviationType::Changed);
//! assert_eq!(deviation.summary, "CRD group cilium.io/v2 moved to v3");
//! # Ok::<(), bootdiff::Error>(())
//! ```

mod baseline;
mod cli;
mod collect;
mod compare;
mod error;
mod evidence;
mod explain;
mod fitness;
mod follow;
mod input;
mod kubernetes;
mod learn;
mod model;
mod notes;
mod render;
mod series;

pub use baseline::Baseline;
#[doc(hidden)]
pub use cli::main as cli_main;
pub use compare::{CompareOptions, Deviation, Item, Pointer, Report, RunReport, Verdict, compare};
pub use error::Error;
pub use evidence::{Merge, ReadOptions, read, read_from};
pub use jiff::civil::Date;
pub use learn::{LearnOptions, Learned, learn};
pub use model::{
    Callee, DeviationType, Evidence, EvidenceSet, Kind, Milestone, Place, Problem, ProblemKind, Run, Scope,
    Severity, SlowRequests, WallClock,
};
pub use model::{Denial, Refuser};
