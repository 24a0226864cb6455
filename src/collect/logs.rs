//! Which containers' logs are collected: the apiservers', and those of containers that have failed.

use std::time::Duration;

use serde_json::Value as Json;

use super::kubectl::{Kubectl, KubectlError};
use crate::evidence::{ListRequest, SecretValues};
use crate::model::words;

const APISERVER: &str = "kube-apiserver";
/// An apiserver's pod in any other namespace is that of a hosted cluster, and not of this one.
const APISERVER_NAMESPACES: [&str; 2] = ["kube-system", "openshift-kube-apiserver"];
const KEPT_LINES: usize = 20;
const LONGEST_LINE: usize = 500;
/// More lines are fetched than kept, so that a private key is redacted from its first line on.
const FETCHED_LINES: &str = "--tail=200";
/// A node that is down would otherwise cost the whole time limit for each of its containers.
const TAIL_LIMIT: Duration = Duration::from_secs(10);

pub(super) struct ContainerLog {
    namespace: String,
    pod: String,
    container: String,
    /// Whether this is the log from before the last restart.
    is_previous: bool,
}

impl ContainerLog {
    fn new(pod: &Json, container: &Json, is_previous: bool) -> Option<Self> {
        // The names become arguments and a file's name.
        let name = |json: &Json| {
            let is_valid =
                |name: &&str| name.starts_with(char::is_alphanumeric) && !name.contains(['/', '\\']);
            json.as_str().filter(is_valid).map(str::to_owned)
        };
        let (namespace, pod) = (name(&pod["metadata"]["namespace"])?, name(&pod["metadata"]["name"])?);
        Some(Self { namespace, pod, container: name(&container["name"])?, is_previous })
    }

    /// The current log of a pod's apiserver, and the previous one if it has restarted.
    pub fn for_apiserver(pod: &Json) -> Vec<Self> {
        let statuses = pod["status"]["containerStatuses"].as_array().into_iter().flatten();
        let logs = statuses.filter(|status| status["name"] == APISERVER).flat_map(|status| {
            let previous =
                Self::new(pod, status, true).filter(|_| status["lastState"]["terminated"].is_object());
            // While a container waits to restart, both are the same log.
            let current = Self::new(pod, status, false).filter(|_| !status["state"]["waiting"].is_object());
            previous.into_iter().chain(current)
        });
        logs.filter(|log| APISERVER_NAMESPACES.contains(&log.namespace.as_str())).collect()
    }

    /// The log of each container's last failure, with the JSON pointer of that container's status.
    pub fn for_failures(pod: &Json) -> Vec<(String, Self)> {
        let has_failed =
            |state: &Json| state["terminated"]["exitCode"].as_i64().is_some_and(|code| code != 0);
        let mut logs = Vec::new();
        for list in ["initContainerStatuses", "containerStatuses"] {
            for (index, status) in pod["status"][list].as_array().into_iter().flatten().enumerate() {
                let is_previous = !status["state"]["terminated"].is_object();
                if has_failed(&status[if is_previous { "lastState" } else { "state" }]) {
                    logs.extend(
                        Self::new(pod, status, is_previous)
                            .map(|log| (format!("/status/{list}/{index}"), log)),
                    );
                }
            }
        }
        logs
    }

    pub fn request(&self) -> ListRequest {
        ListRequest::Log { container: format!("{}/{}/{}", self.namespace, self.pod, self.container) }
    }

    pub fn file_name(&self) -> String {
        let prefix = if self.pod.starts_with(APISERVER) { "" } else { "kube-apiserver-" };
        format!("{prefix}{}{}.log.gz", self.pod, if self.is_previous { "-previous" } else { "" })
    }

    pub fn fetch(&self, kubectl: Kubectl<'_>, options: &[&str]) -> Result<String, KubectlError> {
        let mut arguments =
            vec!["logs", &self.pod, "--namespace", &self.namespace, "--container", &self.container];
        arguments.extend(options.iter().copied().chain(self.is_previous.then_some("--previous")));
        kubectl.run(&arguments)
    }

    pub fn last_lines(
        &self,
        kubectl: Kubectl<'_>,
        secrets: &SecretValues,
    ) -> Result<Vec<String>, KubectlError> {
        let log =
            self.fetch(Kubectl { limit: kubectl.limit.min(TAIL_LIMIT), ..kubectl }, &[FETCHED_LINES])?;
        let log = secrets.redact_container_log(&log);
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(KEPT_LINES)..];
        Ok(last.iter().map(|line| words::beginning(line, LONGEST_LINE)).collect())
    }
}
