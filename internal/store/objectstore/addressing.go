package objectstore

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/decant-etl/decant/internal/base/message"
)

// cloudHost matches the endpoints of Tencent COS and Huawei OBS, and captures what stands before one, and its region.
var cloudHost = regexp.MustCompile(`^(.+\.)?(?:cos|cos-internal|obs)\.([a-z0-9-]+)\.(?:myqcloud\.com|tencentcos\.cn|myhuaweicloud\.(?:com|eu))$`)

// chooseAddressing says whether the bucket goes in the host's name or in the path. COS, OBS and Alibaba OSS take only the first.
// style is the URL's own choice, if it has one. Any other service is left to minio-go, which knows Amazon's and Google's.
func chooseAddressing(options *minio.Options, host, style string) error {
	host = strings.ToLower(host)
	cloud := cloudHost.FindStringSubmatch(host)
	switch {
	case style == "path":
		options.BucketLookup = minio.BucketLookupPath
	case style != "" && style != "virtual":
		return message.Error("bucket.addressing_invalid")
	case cloud != nil && cloud[1] != "":
		return message.Error("bucket.in_host", "host", strings.TrimPrefix(host, cloud[1]), "bucket", strings.TrimSuffix(cloud[1], "."))
	case cloud != nil:
		options.BucketLookup, options.Region = minio.BucketLookupDNS, cmp.Or(options.Region, cloud[2])
	case style == "virtual" || strings.HasSuffix(host, ".aliyuncs.com"):
		options.BucketLookup = minio.BucketLookupDNS
	}
	return nil
}
