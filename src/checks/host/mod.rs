//! Rules about what this machine has. `check` may run elsewhere than the hooks will, so there they are only hints.

super::rules![missing_program, hookkit_binary, newer_than_client];
