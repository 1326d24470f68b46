//! Splits RTF into groups, control words and text.

pub(crate) enum Token<'a> {
    Open,
    Close,
    /// A control word, or a control symbol such as `~`, with its parameter.
    Control(&'a [u8], Option<i32>),
    /// In the current code page.
    Text(&'a [u8]),
    /// A byte of text that was written as `\'e4`.
    Byte(u8),
}

pub(crate) struct Tokens<'a> {
    rest: &'a [u8],
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(source: &'a [u8]) -> Self {
        Self { rest: source }
    }

    fn advance(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn count_while(&self, start: usize, test: impl Fn(&u8) -> bool) -> usize {
        start + self.rest.iter().skip(start).take_while(|byte| test(byte)).count()
    }

    fn control(&mut self) -> Token<'a> {
        let word = self.advance(self.count_while(0, u8::is_ascii_alphabetic));
        if word.is_empty() {
            return match self.advance(1) {
                b"'" => {
                    let digits = str::from_utf8(self.advance(2)).unwrap_or_default();
                    Token::Byte(u8::from_str_radix(digits, 16).unwrap_or(b'?'))
                }
                literal @ (b"\\" | b"{" | b"}") => Token::Text(literal),
                b"\n" | b"\r" => Token::Control(b"par", None),
                symbol => Token::Control(symbol, None),
            };
        }
        let has_sign = matches!(self.rest, [b'-', b'0'..=b'9', ..]);
        let digits = self.advance(self.count_while(usize::from(has_sign), u8::is_ascii_digit));
        let parameter = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
        self.rest = self.rest.strip_prefix(b" ").unwrap_or(self.rest);
        if word == b"bin" {
            self.advance(parameter.unwrap_or(0_i32).max(0) as usize);
        }
        Token::Control(word, parameter)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.advance(self.count_while(0, |byte| matches!(byte, b'\r' | b'\n')));
        let length = self.count_while(0, |byte| !b"\\{}\r\n".contains(byte));
        if length > 0 {
            return Some(Token::Text(self.advance(length)));
        }
        match self.advance(1).first()? {
            b'{' => Some(Token::Open),
            b'}' => Some(Token::Close),
            _ => Some(self.control()),
        }
    }
}
