//! hookkit installs Claude Code hooks that work, and tells you what the client will really do with the ones you have.
//!
//! The library exists for the binary and its tests, and promises no stable interface.
//! Each group of modules below uses only the groups after it.

pub mod cli;

pub mod doctor;
pub mod report;

pub mod checks;

pub mod install;
pub mod replay;

pub mod recipes;
pub mod sandbox;
pub mod workspace;

pub mod config;
pub mod diagnostic;
pub mod guard;
pub mod plan;
pub mod secrets;

pub mod host;
pub mod json;
pub mod pattern;
pub mod protocol;
pub mod shell;
