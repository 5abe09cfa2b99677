<FuzzResponse><Error><Code>Throttling</Code><Message>m</Message></Error>
<Group><AutoScalingGroupName>ci</AutoScalingGroupName><MinSize>0</MinSize><MaxSize>5</MaxSize>
<DesiredCapacity>2</DesiredCapacity><AvailabilityZones><member>us-east-1a</member></AvailabilityZones>
<Instances><member><InstanceId>i-1</InstanceId><LifecycleState>Pending</LifecycleState></member></Instances>
<Tags><member><Key>k8s.io/cluster-autoscaler/node-template/taint/ci</Key><Value>a:NoSchedule</Value></member>
<member><Key>k8s.io/cluster-autoscaler/node-template/resources/pods</Key><Value>110</Value></member></Tags>
<MixedInstancesPolicy><LaunchTemplate><Overrides><member><InstanceRequirements><VCpuCount><Min>4</Min></VCpuCount>
<MemoryMiB><Min>8192</Min></MemoryMiB></InstanceRequirements></member></Overrides></LaunchTemplate></MixedInstancesPolicy></Group>
<Activities><member><StatusCode>Failed</StatusCode><StartTime>2025-01-01T00:00:00.5Z</StartTime></member></Activities>
<LaunchConfiguration><InstanceType>t</InstanceType></LaunchConfiguration>
<launchTemplateData><blockDeviceMappingSet><item><deviceName>/dev/xvda</deviceName><ebs><volumeSize>20</volumeSize></ebs>
</item></blockDeviceMappingSet></launchTemplateData>
<type><instanceType>t</instanceType><vCpuInfo><defaultVCpus>2</defaultVCpus></vCpuInfo>
<memoryInfo><sizeInMiB>8192</sizeInMiB></memoryInfo>
<gpuInfo><gpus><item><manufacturer>NVIDIA</manufacturer><count>1</count></item></gpus></gpuInfo>
<networkInfo><maximumNetworkInterfaces>3</maximumNetworkInterfaces><ipv4AddressesPerInterface>10</ipv4AddressesPerInterface></networkInfo></type>
<nodegroup>{"labels": {"a": "b"}, "diskSize": 20, "tags": {"a": "b"}, "taints": [{"key": "x", "effect": "NO_EXECUTE"}]}</nodegroup>
</FuzzResponse>
