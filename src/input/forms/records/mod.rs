//! How a program writes a record: klog as text and as JSON, logrus, and lines with no header.

pub(crate) mod headerless;
pub(crate) mod klog;
pub(crate) mod logrus;
pub(crate) mod structured;
