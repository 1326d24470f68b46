#!/bin/sh
# ripgrep's preprocessor: prints the parts of a document that hold its text.
case $1 in
  *.pdf) exec pdftotext -q "$1" - ;;
  *.docx) exec unzip -p "$1" word/document.xml ;;
  *.xlsx) exec unzip -p "$1" xl/sharedStrings.xml ;;
  *.pptx) exec unzip -p "$1" 'ppt/slides/*.xml' ;;
esac
