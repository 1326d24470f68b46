//! Code that is compiled once and run in any context, even one that has no compiler.

use std::slice;

use rquickjs::{Ctx, Error, Result, Value, qjs};

/// Only [`Bytecode::compile`] makes one, so it is valid.
pub struct Bytecode(Vec<u8>);

impl Bytecode {
    /// Of a script in sloppy mode.
    pub fn compile(ctx: &Ctx, source: &str) -> Result<Bytecode> {
        let (raw, terminated) = (ctx.as_raw().as_ptr(), [source.as_bytes(), &[0]].concat());
        let flags = qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY;
        // SAFETY: the source ends in NUL, as JS_Eval needs. JS_WriteObject gives `length` bytes or
        // null, and they are copied before they are freed.
        unsafe {
            let (text, name) = (terminated.as_ptr().cast(), c"hubport".as_ptr());
            let compiled = qjs::JS_Eval(raw, text, source.len() as _, name, flags as _);
            let compiled = unless_thrown(Value::from_raw(ctx.clone(), compiled))?;
            let mut length = 0;
            let flags = qjs::JS_WRITE_OBJ_BYTECODE | qjs::JS_WRITE_OBJ_STRIP_SOURCE;
            let written = qjs::JS_WriteObject(raw, &mut length, compiled.as_raw(), flags as _);
            if written.is_null() {
                return Err(Error::Exception);
            }
            let bytes = slice::from_raw_parts(written, length as _).to_vec();
            qjs::js_free(raw, written.cast());
            Ok(Bytecode(bytes))
        }
    }

    pub fn run<'js>(&self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let (raw, flags) = (ctx.as_raw().as_ptr(), qjs::JS_READ_OBJ_BYTECODE);
        // SAFETY: this QuickJS wrote the bytes, and copies them. JS_EvalFunction takes the function over.
        unsafe {
            let function = qjs::JS_ReadObject(raw, self.0.as_ptr(), self.0.len() as _, flags as _);
            if qjs::JS_IsException(function) {
                return Err(Error::Exception);
            }
            unless_thrown(Value::from_raw(ctx.clone(), qjs::JS_EvalFunction(raw, function)))
        }
    }
}

fn unless_thrown(value: Value) -> Result<Value> {
    // SAFETY: it only looks at the value's tag.
    if unsafe { qjs::JS_IsException(value.as_raw()) } { Err(Error::Exception) } else { Ok(value) }
}
