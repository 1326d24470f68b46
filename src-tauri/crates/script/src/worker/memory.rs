//! The cap on a script's memory. A script could catch the error of QuickJS's own cap and go on in
//! any state, so this one ends the process.

use std::cell::Cell;
use std::process;

use rquickjs::allocator::{Allocator, RustAllocator};

use super::OUT_OF_MEMORY;
use crate::MAX_MEMORY_BYTES;

/// A worker that has held more is replaced, to give its memory back.
const BLOATED_BYTES: usize = 32 << 20;

thread_local! {
    static USED: Cell<usize> = const { Cell::new(0) };
    static PEAK: Cell<usize> = const { Cell::new(0) };
}

pub struct Capped;

pub fn is_bloated() -> bool {
    PEAK.get() > BLOATED_BYTES
}

fn counted(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let block = (size <= MAX_MEMORY_BYTES.saturating_sub(USED.get())).then(allocate);
    match block {
        Some(block) if !block.is_null() => {
            // SAFETY: `RustAllocator` has just returned the block.
            USED.set(USED.get() + unsafe { RustAllocator::usable_size(block) });
            PEAK.set(PEAK.get().max(USED.get()));
            block
        }
        Some(none) if size == 0 => none,
        _ => {
            eprintln!("{OUT_OF_MEMORY} {size} bytes failed");
            process::exit(1)
        }
    }
}

// SAFETY: every block is made, resized and freed by `RustAllocator`, under the caller's promises.
unsafe impl Allocator for Capped {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        counted(size, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        counted(count.saturating_mul(size), || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller promises that the block is this allocator's.
        unsafe {
            USED.set(USED.get() - RustAllocator::usable_size(block));
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller promises that the block is this allocator's.
        unsafe {
            USED.set(USED.get() - RustAllocator::usable_size(block));
            counted(size, || RustAllocator.realloc(block, size))
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller promises that the block is this allocator's.
        unsafe { RustAllocator::usable_size(block) }
    }
}
