//! Recognises a compressed file or an archive by its first bytes.

#[derive(Clone, Copy)]
pub(super) enum ContainerFormat {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Zip,
    Tar,
}

impl ContainerFormat {
    pub fn detect(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Self::Bzip2),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            _ => matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")).then_some(Self::Tar),
        }
    }
}

/// Whether the file is encrypted with `age`, as a Talos support bundle is by default.
pub(super) fn is_encrypted(head: &[u8]) -> bool {
    head.starts_with(b"age-encryption.org/v1\n") || head.starts_with(b"-----BEGIN AGE ENCRYPTED FILE-----")
}
