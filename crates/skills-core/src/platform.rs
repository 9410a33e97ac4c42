//! The rules in which operating systems differ, as values, so that any of them can test all.

/// An operating system, as far as its rules concern Skillbook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Linux, macOS and the like.
    Unix,
    /// Windows.
    Windows,
}

/// The names of Windows' devices, besides its numbered ports.
const DEVICES: [&str; 6] = ["aux", "con", "conin$", "conout$", "nul", "prn"];
const PORTS: [&str; 2] = ["com", "lpt"];

impl Platform {
    /// The one that this program was built for.
    pub const CURRENT: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };

    /// Why no file or folder there can have this name, if none can.
    pub fn fault_of_name(self, name: &str) -> Option<&'static str> {
        if self == Self::Unix {
            return None;
        }
        if is_device(name) {
            Some("Windows keeps that name for a device")
        } else if name.ends_with(['.', ' ']) {
            Some("Windows drops a dot or a space at the end of a name")
        } else if name.contains(|c| c < ' ' || r#"<>:"|?*\"#.contains(c)) {
            Some(r#"Windows allows no control character and none of <>:"|?*\ in a name"#)
        } else {
            None
        }
    }
}

/// An extension does not help: `nul.txt` is the device too.
fn is_device(name: &str) -> bool {
    let stem =
        name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_lowercase();
    let is_port = |port: &str| {
        let number = stem.strip_prefix(port).unwrap_or_default();
        number.chars().count() == 1 && "123456789¹²³".contains(number)
    };
    DEVICES.contains(&stem.as_str()) || PORTS.into_iter().any(is_port)
}
