ALTER TABLE activity ADD COLUMN command TEXT;
