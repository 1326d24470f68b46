//! Runs TypeScript and JavaScript in worker processes.
