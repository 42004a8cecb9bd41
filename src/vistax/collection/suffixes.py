"""What a file name's extension says about its content."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Pictures that vistax cannot decode are listed all the same, so that they are reported as skipped.
RAW_SUFFIXES = _words("3fr arw cr2 cr3 crw dng iiq nef nrw orf pef raf rw2 sr2 srw x3f")
UNSUPPORTED_SUFFIXES = _words("dcm emf eps exr hdr jxl svg svgz wmf")
PICTURE_SUFFIXES = (RAW_SUFFIXES | UNSUPPORTED_SUFFIXES) | _words(
    "apng avif bmp btf dds dib gif heic heif hif ico j2c j2k jfif jif jp2 jpe jpeg jpf jpg jpx mpo "
    "pbm pcx pfm pgm pjpeg png pnm ppm psd qoi ras sgi tga tif tiff webp xbm"
)
# These are never opened: backups do hold pictures, and annotations can number millions.
OTHER_SUFFIXES = _words(
    "aae avi backup bak crdownload csv db download gz htm html identifier ini json jsonl lnk log "
    "mat md mov mp4 npy npz old orig part partial pdf py swp tar thm tmp tsv txt url xlsx xml "
    "xmp yaml yml zip"
)
WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
TABLES = ("csv", "tsv", "jsonl", "ndjson", *WORKBOOKS, "txt", "json")  # the likeliest first


def suffix_of(name: str) -> str:
    """The file name's extension, in lower case and without the dot."""
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""
