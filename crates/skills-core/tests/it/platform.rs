//! The names that a platform allows.

use skills_core::platform::Platform;

#[test]
fn windows_refuses_devices_odd_endings_and_its_own_marks() {
    for name in ["con", "NUL.txt", "aux .tar.gz", "com1", "LPT²", "a.", "a ", "a:b", "a?", "a\tb"]
    {
        assert!(Platform::Windows.fault_of_name(name).is_some(), "{name}");
        assert_eq!(Platform::Unix.fault_of_name(name), None, "{name}");
    }
    for name in ["console", "com", "com12", "con-tract", "a.nul", ".env", "é b"] {
        assert_eq!(Platform::Windows.fault_of_name(name), None, "{name}");
    }
}
