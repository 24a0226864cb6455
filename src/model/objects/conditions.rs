//! What a baseline learns from an object's status, and asks for again.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Reason;

const MAIN_FIELDS: [&str; 7] = ["phase", "state", "status", "health", "health.status", "ready", "replicas"];

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Conditions {
    /// What holds and should go on holding, such as `Ready`, `Degraded=False` and `phase=Running`.
    pub good: BTreeSet<String>,
    /// Each condition or field in the status. It has a reason if its present value would be a fault in an
    /// object that had another value in the golden runs.
    pub reported: BTreeMap<String, Option<Reason>>,
    /// The object says that it is ready or idle, so it may stop reporting a condition.
    pub is_well: bool,
}

impl Conditions {
    /// Why a condition that held in the golden runs does not hold, if that is a fault.
    pub fn why_lost(&self, learned: &str) -> Option<Reason> {
        let (name, value) = learned.split_once('=').unwrap_or((learned, "True"));
        match self.reported.get(name) {
            _ if self.good.contains(learned) => None,
            Some(reason) => reason.clone(),
            // Many controllers remove `Degraded` once it is over, and minor fields come and go.
            None if self.is_well || value != "True" && !MAIN_FIELDS.contains(&name) => None,
            None => Some(Reason::new("NotReported", format!("its status does not say {learned}"))),
        }
    }
}
