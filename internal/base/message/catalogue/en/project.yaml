project.file_exists: '{{.path}} exists already; name an empty folder with -C'
