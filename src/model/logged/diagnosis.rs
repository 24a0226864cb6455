//! The errors that are known by their words.

/// The specific cause that an error names. It is recognised once, as the log is read, so no later code reads
/// the message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Diagnosis {
    /// etcd has reached its quota.
    EtcdFull,
    DiskFull,
    NoLeader,
    /// One object or list is over a size limit.
    TooLarge,
    /// The apiserver's own requests were turned away.
    Throttled,
    Expired,
    NotYetValid,
    /// A token was issued by a clock that is ahead of this apiserver's.
    TokenFromTheFuture,
    /// The audit log has a client's requests answered with 401.
    Unauthenticated,
    /// Objects are stored in a version that is not served any more.
    DroppedVersion,
    /// Objects were encrypted with a key that this apiserver does not have.
    Undecryptable,
    /// No error was logged, but for minutes the log says that something is slow or is being waited for.
    Stall,
    /// The other side's certificate is not signed by the configured authority.
    Untrusted,
    /// The other side's certificate is for another name.
    WrongName,
    /// The other side refused the apiserver's certificate.
    Distrusted,
    /// The other side hung up at once, as a TLS server does on plain HTTP.
    HungUp,
    /// The other side does not speak TLS.
    NotTls,
    KeyMismatch,
    MissingFile,
    UnreadableFile,
    TooManyFiles,
    /// No cluster IP or node port is left.
    RangeFull,
    /// A service's address or port is outside the configured range.
    OutsideRange,
    /// A health check keeps failing.
    FailingCheck,
    /// An apiserver is no longer among the cluster's endpoints.
    MemberLeft,
    UnknownFlag,
    BadFlagValue,
    UnknownPlugin,
    UnknownGate,
    BadEncryptionConfig,
    PortInUse,
    NoDefaultRoute,
    /// The first connection to etcd was never made.
    NoEtcd,
    /// A death that names only a timeout.
    TimedOut,
    /// A death by an admission webhook that failed closed.
    WebhookFailed,
    /// A post-start hook gave up.
    HookFailed,
    /// A controller in the same process could not renew its lease.
    LeaseLost,
    OutOfMemory,
    Panic,
}
