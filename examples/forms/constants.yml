# The places that the examples work with. Change them to yours.
constants:
  ARCHIVE: /srv/archive
  FOLDERS:
    - { name: Offers, path: /srv/office/offers }
    - { name: Contracts, path: /srv/office/contracts }
  SERVICES:
    - { name: Wiki, url: "https://wiki.example.com/" }
    - { name: Time tracking, url: "https://time.example.com/" }
  PROJECTS: /srv/office/projects
