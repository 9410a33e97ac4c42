//! Guesses what a command line that does not parse was meant to run.

/// Whether the command in `words`, which follow the program's name, is `hook`.
pub(crate) fn is_meant_as_hook(program: &clap::Command, words: &[String]) -> bool {
    let mut rest = words.iter().peekable();
    while let Some(word) = rest.next() {
        if !word.starts_with('-') {
            return word == "hook";
        }
        let long = word.trim_start_matches('-');
        let known = program.get_arguments().find(|option| option.get_long() == Some(long));
        let takes_value = match known {
            Some(option) => option.get_action().takes_values(),
            // An unknown option may have a value, but a command's name is not one.
            None => {
                let is_command = |next: &&String| program.find_subcommand(next).is_some();
                !word.contains('=') && !rest.peek().is_some_and(is_command)
            }
        };
        if takes_value {
            rest.next_if(|value| !value.starts_with('-'));
        }
    }
    // In `--state $UNSET hook`, the option has swallowed the command.
    words.iter().any(|word| word == "hook")
}
