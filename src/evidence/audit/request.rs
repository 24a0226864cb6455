//! One request and its answer, whatever form its event came in.

use jiff::Timestamp;

pub(super) const APISERVER_USER: &str = "system:apiserver";
const NODE_USER: &str = "system:node";

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Request<'a> {
    /// When it was answered. An event that was cut short has lost it.
    pub time: Option<Timestamp>,
    /// A watch is answered as it begins, and again as it ends.
    pub is_complete: bool,
    pub user: &'a str,
    pub agent: &'a str,
    pub verb: &'a str,
    pub target: Target<'a>,
    pub options: Options,
    /// The HTTP status, or 0 if there is none yet.
    pub code: u16,
    pub message: &'a str,
    /// The object that a refusal names, which may have had no name before.
    pub refused: &'a str,
    /// The bodies, as JSON.
    pub sent: Option<&'a str>,
    pub returned: Option<&'a str>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Options {
    pub is_dry_run: bool,
    /// It is known to be about all of a collection.
    pub selects_all: bool,
}

impl Options {
    /// Its ampersands may still be escaped, as Go writes them in JSON.
    pub fn of_uri(uri: &str) -> Self {
        let query = uri.split_once('?').map_or("", |(_, query)| query);
        let pairs = query.split(['&', '\\']).map(|pair| pair.strip_prefix("u0026").unwrap_or(pair));
        let has = |key: &str| {
            pairs.clone().any(|pair| pair.strip_prefix(key).is_some_and(|value| !value.is_empty()))
        };
        Self { is_dry_run: has("dryRun="), selects_all: !has("labelSelector=") && !has("fieldSelector=") }
    }
}

/// What is empty is the core group, the cluster's scope, or not given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Target<'a> {
    pub group: &'a str,
    pub resource: &'a str,
    pub subresource: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> Target<'a> {
    /// Reads `[namespaces/NS/]PLURAL[/NAME[/SUBRESOURCE]]`.
    pub fn of_path(group: &'a str, path: &'a str) -> Self {
        let steps: Vec<_> = path.split('/').collect();
        let (namespace, steps) = match steps[..] {
            ["namespaces", _, "finalize" | "status"] => ("", &steps[..]),
            ["namespaces", namespace, _, ..] => (namespace, &steps[2..]),
            _ => ("", &steps[..]),
        };
        let step = |index: usize| steps.get(index).copied().unwrap_or_default();
        Self { group, namespace, resource: step(0), name: step(1), subresource: step(2) }
    }

    /// As `deployments.apps/scale`.
    pub fn full_resource(&self) -> String {
        let dot = if self.group.is_empty() { "" } else { "." };
        let slash = if self.subresource.is_empty() { "" } else { "/" };
        [self.resource, dot, self.group, slash, self.subresource].concat()
    }
}

impl<'a> Request<'a> {
    pub fn is_write(&self) -> bool {
        matches!(self.verb, "create" | "update" | "patch" | "delete" | "deletecollection")
    }

    pub fn succeeded(&self) -> bool {
        (200..300).contains(&self.code)
    }

    /// A delete can say so in its options.
    pub fn is_dry_run(&self) -> bool {
        let options = self.sent.filter(|_| self.verb.starts_with("delete"));
        self.options.is_dry_run || options.is_some_and(|options| options.contains("\"dryRun\""))
    }

    /// The node whose kubelet asked.
    pub fn node(&self) -> Option<&'a str> {
        self.user.strip_prefix(NODE_USER)?.strip_prefix(':')
    }

    /// The user, without what differs from run to run.
    pub fn who(&self) -> &'a str {
        let general = [NODE_USER, "system:bootstrap"];
        let is_one = |kind: &&str| self.user.strip_prefix(kind).is_some_and(|rest| rest.starts_with(':'));
        general.into_iter().find(is_one).unwrap_or(self.user)
    }
}

/// A service account as `namespace/name`, and any other user as it is.
pub(super) fn shown(user: &str) -> String {
    user.strip_prefix("system:serviceaccount:")
        .map_or_else(|| user.to_owned(), |account| account.replacen(':', "/", 1))
}
