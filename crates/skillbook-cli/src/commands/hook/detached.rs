//! Starts a program that outlives this one, and holds nothing of the host's open.

use std::{ffi::OsString, io, path::Path};

/// It gets neither the host's pipes nor its signals.
#[cfg(not(windows))]
pub(super) fn start(program: &Path, arguments: &[OsString]) -> io::Result<()> {
    use std::process::{Command, Stdio};

    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().map(drop)
}

/// It gets no console and no handle. With one of the host's pipes, it would keep the host waiting.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library's children inherit every handle")]
pub(super) fn start(program: &Path, arguments: &[OsString]) -> io::Result<()> {
    use std::{
        os::windows::io::{FromRawHandle, OwnedHandle},
        ptr::null,
    };

    use windows_sys::Win32::System::Threading::{
        CREATE_NEW_PROCESS_GROUP, CreateProcessW, DETACHED_PROCESS, PROCESS_INFORMATION,
        STARTUPINFOW,
    };

    let mut line: Vec<u16> = command_line(program, arguments).encode_utf16().chain([0]).collect();
    let startup = STARTUPINFOW { cb: size_of::<STARTUPINFOW>() as u32, ..Default::default() };
    let mut child = PROCESS_INFORMATION::default();
    let inherits_handles = false;
    // SAFETY: `line` ends in a zero and may be written to, the two structures outlive the call,
    // and every null stands for an argument that is optional.
    let is_started = unsafe {
        CreateProcessW(
            null(),
            line.as_mut_ptr(),
            null(),
            null(),
            inherits_handles.into(),
            DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP,
            null(),
            null(),
            &startup,
            &mut child,
        ) != 0
    };
    if !is_started {
        return Err(io::Error::last_os_error());
    }
    for handle in [child.hProcess, child.hThread] {
        // SAFETY: the call has opened this handle for us, and nothing else closes it.
        drop(unsafe { OwnedHandle::from_raw_handle(handle) });
    }
    Ok(())
}

/// The one text from which a Windows program takes its arguments.
#[cfg(any(windows, test))]
fn command_line(program: &Path, arguments: &[OsString]) -> String {
    let mut line = format!("\"{}\"", program.display());
    for argument in arguments {
        // Backslashes escape only where a quote follows them, the closing one included.
        let argument = argument.to_string_lossy();
        let stretches = argument.split('"').map(|stretch| {
            let backslashes = &stretch[stretch.trim_end_matches('\\').len()..];
            format!("{stretch}{backslashes}")
        });
        line += &format!(" \"{}\"", stretches.collect::<Vec<_>>().join("\\\""));
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_only_the_backslashes_before_a_quote_are_doubled() {
        let arguments = [r"C:\a b\", r#"x\"y"#, ""].map(OsString::from);
        let line = command_line(Path::new(r"C:\a b\s.exe"), &arguments);
        assert_eq!(line, r#""C:\a b\s.exe" "C:\a b\\" "x\\\"y" """#);
    }
}
